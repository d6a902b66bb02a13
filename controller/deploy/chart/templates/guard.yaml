{{- define "pvc-sync.rules.budgets" }}
- {apiGroups: [policy], resources: [poddisruptionbudgets/status], verbs: [patch]}
{{- end }}

{{- if include "pvc-sync.on" (list .Values.guard.enabled true) }}
{{- $name := include "pvc-sync.fullname" . }}
{{- $account := printf "system:serviceaccount:%s:%s" .Release.Namespace $name }}
{{- $own := prepend .Values.guard.exemptUsers $account }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-hold" "") }}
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
        !(request.userInfo.username in {{ toJson $own }})
    - name: not-kubernetes
      expression: >-
        !(request.userInfo.username in [
        'system:kube-controller-manager',
        'system:serviceaccount:kube-system:generic-garbage-collector',
        'system:serviceaccount:kube-system:namespace-controller',
        'system:serviceaccount:kube-system:statefulset-controller'])
  validations:
    # The garbage collector has to drop `orphan` and `foregroundDeletion`, and goes by other names
    # in some clusters. So anyone may: while the hold stays, nothing is collected.
    - expression: >-
        request.operation == 'UPDATE' &&
        object.spec.template == oldObject.spec.template &&
        has(object.metadata.finalizers) && 'pvcsync.dev/hold' in object.metadata.finalizers
      reason: Forbidden
      message: >-
        pvc-sync is recreating this StatefulSet, and until it has, deleting it, dropping its finalizers
        or editing its pod template could lose data. Retry in a few seconds.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-records" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [pvcsync.dev], apiVersions: ["*"], resources: [statefulsetrecreations], operations: [CREATE, UPDATE]}
  validations:
    # The garbage collector updates a record that is deleted in the foreground.
    - expression: >-
        request.userInfo.username in {{ toJson $own }} ||
        (request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp) &&
        object.spec == oldObject.spec && object.status == oldObject.status)
      reason: Forbidden
      message: Only pvc-sync may write a StatefulSetRecreation, since it creates the StatefulSet that one holds.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-dry-run" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [controllerrevisions], operations: [UPDATE]}
  matchConditions:
    - name: pvc-sync
      expression: request.userInfo.username == {{ toJson $account }}
    # Its answer has to show whatever admission would change, labels included.
    - name: no-dry-run-of-orphaning
      expression: >-
        !(request.?dryRun.orValue(false) && request.?options.?fieldManager.orValue('') == 'pvc-sync-orphaning')
  validations:
    - expression: request.operation == 'UPDATE'
      reason: Forbidden
      message: pvc-sync may create pods only as a dry run.
    {{- if .Values.relabelPods }}
    # A dry run of relabelling comes before the orphaning, and is held to all the rest.
    - expression: >-
        (request.?dryRun.orValue(false) && object.metadata.?labels == oldObject.metadata.?labels) || (
        (request.?dryRun.orValue(false) ||
        !oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))) &&
        object.?spec == oldObject.?spec && object.?revision == oldObject.?revision &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences)
      reason: Forbidden
      message: pvc-sync may change only the labels of pods and revisions, and only of those that have no controller.
    {{- else }}
    # A dry run of relabelling has to fail where relabelling would.
    - expression: has(request.dryRun) && request.dryRun && object.metadata.?labels == oldObject.metadata.?labels
      reason: Forbidden
      message: pvc-sync may patch pods and revisions only as a dry run. To let it relabel them, set the chart value relabelPods.
    {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-budgets" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [policy], apiVersions: [v1], resources: [poddisruptionbudgets/status], operations: [UPDATE]}
  variables:
    - name: byPvcSync
      expression: request.userInfo.username == {{ toJson $account }}
    - name: conditions
      expression: object.status.?conditions.orValue([]).map(each, each.type).filter(name, name.startsWith('pvcsync.dev/'))
  validations:
    # The disruption controller answers a refusal by allowing no disruption, so evictions get 429.
    - expression: >-
        (object.status.disruptionsAllowed == 0 || variables.conditions.all(name, name == 'pvcsync.dev/Recounting')) &&
        (object.status.expectedPods >= oldObject.status.expectedPods || size(variables.conditions) == 0 || variables.byPvcSync)
      reason: Forbidden
      message: >-
        pvc-sync is recreating a StatefulSet that this budget covers, whose pods the budget miscounts
        meanwhile. It opens again by itself afterwards.
    - expression: >-
        !variables.byPvcSync || (
        object.status.disruptionsAllowed in [0, int(oldObject.status.disruptionsAllowed)] &&
        object.status.?observedGeneration.orValue(0) in [0, int(oldObject.status.?observedGeneration.orValue(0))] &&
        object.status.currentHealthy == oldObject.status.currentHealthy &&
        object.status.desiredHealthy == oldObject.status.desiredHealthy &&
        object.status.?disruptedPods == oldObject.status.?disruptedPods)
      reason: Forbidden
      message: pvc-sync may only close a budget, and leave it to the disruption controller to open it.
{{- /* Without the policy above, this right would keep no budget closed and could open any. */}}
{{- range .Values.namespaces | default (list "") }}
{{- include "pvc-sync.grant" (list $ "-budgets" . (include "pvc-sync.rules.budgets" $)) }}
{{- end }}
{{- range list "-hold" "-records" "-dry-run" "-budgets" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "pvc-sync.metadata" (list $ . "") }}
spec:
  policyName: {{ $name }}{{ . }}
  validationActions: [Deny]
  {{- with include "pvc-sync.watched" $ }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        {{ . }}
  {{- end }}
{{- end }}
{{- else if .Values.relabelPods }}
{{- fail "relabelPods needs the guard, which limits that right to labels. Enable the guard." }}
{{- end }}
