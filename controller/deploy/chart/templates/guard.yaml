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
    # A request ends in the templates that it removes, whose claims a delete would still take along.
    - name: held-or-losing-a-template
      expression: >-
        'pvcsync.dev/hold' in oldObject.metadata.?finalizers.orValue([]) || (request.operation == 'DELETE' &&
        oldObject.metadata.?annotations[?'pvcsync.dev/requested-templates'].orValue('').endsWith('":null}'))
    - name: not-pvc-sync
      expression: >-
        !(request.userInfo.username in {{ toJson $own }})
    - name: not-kubernetes
      expression: >-
        !(request.userInfo.username in [
        'system:kube-controller-manager',
        'system:serviceaccount:kube-system:namespace-controller',
        'system:serviceaccount:kube-system:statefulset-controller'])
    # Before the hold, its delete comes from a deleted owner. It tries again until the template is gone.
    - name: not-the-garbage-collector-in-a-hold
      expression: >-
        request.userInfo.username != 'system:serviceaccount:kube-system:generic-garbage-collector' ||
        !('pvcsync.dev/hold' in oldObject.metadata.?finalizers.orValue([]))
  validations:
    # The garbage collector has to drop `orphan` and `foregroundDeletion`, and goes by other names
    # in some clusters. So anyone may: while the hold stays, nothing is collected.
    # The same goes for the namespace controller's delete, after which nothing is left to protect.
    - expression: >-
        request.operation == 'DELETE' ? namespaceObject.status.phase == 'Terminating' :
        object.spec.template == oldObject.spec.template &&
        has(object.metadata.finalizers) && 'pvcsync.dev/hold' in object.metadata.finalizers
      reason: Forbidden
      message: >-
        pvc-sync is recreating this StatefulSet, and until it has, deleting it, dropping its finalizers
        or editing its pod template could lose data. Retry in a few seconds.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-stand-in" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
  validations:
    # Such a pod could never start, and under OrderedReady it would stop the rollout until someone deleted it.
    - expression: >-
        !object.spec.?volumes.orValue([]).exists(volume, {{ include "pvc-sync.isStandIn" . }})
      reason: Forbidden
      message: >-
        This pod's StatefulSet has yet to get the claim template for one of its volumes, and pvc-sync is about
        to add that. If the edit was taken back, apply the earlier manifest while pvc-sync runs.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-records" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [pvcsync.dev], apiVersions: ["*"], resources: [statefulsetrecreations, replicamoves], operations: [CREATE, UPDATE]}
  validations:
    # The garbage collector updates a record that is deleted in the foreground.
    - expression: >-
        request.userInfo.username in {{ toJson $own }} ||
        (request.operation == 'UPDATE' && has(oldObject.metadata.deletionTimestamp) &&
        object.spec == oldObject.spec && object.status == oldObject.status)
      reason: Forbidden
      message: Only pvc-sync may write a StatefulSetRecreation or a ReplicaMove, since it acts on what they say.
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
    {{- if .Values.moveVolumes }}
    # The policy for moves bounds these.
    - name: no-pod-of-a-move
      expression: >-
        request.resource.resource != 'pods' || !({{ include "pvc-sync.concernsAMove" . }})
    {{- end }}
    # Its answer has to show whatever admission would change, labels included.
    - name: no-dry-run-of-orphaning
      expression: >-
        !(request.?dryRun.orValue(false) && request.?options.?fieldManager.orValue('') == 'pvc-sync-orphaning')
    # The revision of a pod template that stood in for the user's becomes the oldest.
    - name: no-demotion-of-an-orphan-revision
      expression: >-
        !(request.operation == 'UPDATE' && object.?revision.orValue(1) == 0 && !has(oldObject.metadata.ownerReferences) &&
        !has(object.metadata.ownerReferences) && object.metadata.?labels == oldObject.metadata.?labels &&
        object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers)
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
        ((object.status.disruptionsAllowed == 0 && object.status.currentHealthy == 0) ||
        variables.conditions.all(name, name == 'pvcsync.dev/Recounting')) &&
        (object.status.expectedPods >= oldObject.status.expectedPods || size(variables.conditions) == 0 || variables.byPvcSync)
      reason: Forbidden
      message: >-
        pvc-sync is recreating a StatefulSet that this budget covers, whose pods the budget miscounts
        meanwhile. It opens again by itself afterwards.
    - expression: >-
        !variables.byPvcSync || (
        object.status.disruptionsAllowed in [0, int(oldObject.status.disruptionsAllowed)] &&
        object.status.?observedGeneration.orValue(0) in [0, int(oldObject.status.?observedGeneration.orValue(0))] &&
        object.status.currentHealthy in [0, int(oldObject.status.currentHealthy)] &&
        object.status.desiredHealthy == oldObject.status.desiredHealthy &&
        object.status.?disruptedPods == oldObject.status.?disruptedPods)
      reason: Forbidden
      message: pvc-sync may only close a budget, and leave it to the disruption controller to open it.
{{- /* Without the policy above, this right would keep no budget closed and could open any. */}}
{{- range .Values.namespaces | default (list "") }}
{{- include "pvc-sync.grant" (list $ "-budgets" . (include "pvc-sync.rules.budgets" $)) }}
{{- end }}
{{- range list "-hold" "-stand-in" "-records" "-dry-run" "-budgets" }}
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
