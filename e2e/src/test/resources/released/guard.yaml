---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-hold
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [apps], apiVersions: [v1], resources: [statefulsets], operations: [UPDATE, DELETE]}
  matchConditions:
    - name: held
      expression: >-
        has(oldObject.metadata.finalizers) && 'pvcsync.dev/hold' in oldObject.metadata.finalizers
    - name: not-pvc-sync
      expression: >-
        !(request.userInfo.username in ["system:serviceaccount:pvc-sync:pvc-sync"])
    - name: not-kubernetes
      expression: >-
        !(request.userInfo.username in [
        'system:kube-controller-manager',
        'system:serviceaccount:kube-system:generic-garbage-collector',
        'system:serviceaccount:kube-system:namespace-controller',
        'system:serviceaccount:kube-system:statefulset-controller'])
  validations:
    - expression: >-
        request.operation == 'UPDATE' &&
        object.spec.template == oldObject.spec.template &&
        oldObject.metadata.finalizers.all(f, !(f in ['pvcsync.dev/hold', 'orphan']) ||
        (has(object.metadata.finalizers) && f in object.metadata.finalizers))
      reason: Forbidden
      message: >-
        pvc-sync is recreating this StatefulSet, and until it has, deleting it, dropping its finalizers
        or editing its pod template could lose data. Retry in a few seconds.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: pvc-sync-records
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [pvcsync.dev], apiVersions: ["*"], resources: [statefulsetrecreations], operations: [CREATE, UPDATE]}
  validations:
    # The garbage collector updates a record that is deleted in the foreground.
    - expression: >-
        request.userInfo.username in ["system:serviceaccount:pvc-sync:pvc-sync"] ||
        (request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp) &&
        object.spec == oldObject.spec && object.status == oldObject.status)
      reason: Forbidden
      message: Only pvc-sync may write a StatefulSetRecreation, since it creates the StatefulSet that one holds.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-hold
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-hold
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: pvc-sync-records
  labels:
    app.kubernetes.io/name: "pvc-sync"
    app.kubernetes.io/instance: "pvc-sync"
spec:
  policyName: pvc-sync-records
  validationActions: [Deny]
