{{- /* The rights for PVCMoves, and the guard's bounds on them. docs/permissions.md gives the reasons. */ -}}

{{- define "pvc-sync.rules.moves" }}
- {apiGroups: [pvcsync.dev], resources: [replicamoves], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get, create, delete]}
- {apiGroups: [""], resources: [pods], verbs: [get, watch, delete]}
- {apiGroups: [""], resources: [pods/eviction], verbs: [create]}
- {apiGroups: [""], resources: [pods/log], verbs: [get]}
- {apiGroups: [""], resources: [namespaces], verbs: [get]}
{{- end }}

{{- define "pvc-sync.rules.moved-volumes" }}
- {apiGroups: [""], resources: [persistentvolumes], verbs: [get, patch]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses, volumeattributesclasses], verbs: [list, watch]}
{{- end }}

{{- /* Whether a pod is created with the label of a move, or gains or loses that, or is the copy's. */}}
{{- define "pvc-sync.concernsAMove" -}}
(request.operation == 'CREATE' ? 'pvcsync.dev/move' in object.metadata.?labels.orValue({}) :
        object.metadata.?labels[?'pvcsync.dev/move'] != oldObject.metadata.?labels[?'pvcsync.dev/move'] ||
        ('pvcsync.dev/move' in oldObject.metadata.?finalizers.orValue([])) != ('pvcsync.dev/move' in object.metadata.?finalizers.orValue([])) ||
        oldObject.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'ReplicaMove'))
{{- end }}

{{- if .Values.moveVolumes }}
{{- if not (include "pvc-sync.on" (list .Values.guard.enabled true)) }}
{{- fail "moveVolumes needs the guard, which bounds its rights. Enable the guard." }}
{{- end }}
{{- $name := include "pvc-sync.fullname" . }}
{{- $account := printf "system:serviceaccount:%s:%s" .Release.Namespace $name }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-move-pods" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE, DELETE]}
  matchConditions:
    - name: pvc-sync
      expression: request.userInfo.username == {{ toJson $account }}
    - name: of-a-move
      expression: >-
        request.operation == 'DELETE' || {{ include "pvc-sync.concernsAMove" . }}
  variables:
    - name: pod
      expression: "request.operation == 'CREATE' ? object : oldObject"
    - name: own
      expression: >-
        variables.pod.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'ReplicaMove') ||
        variables.pod.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'pvcsync.dev/move')
  validations:
    - expression: request.operation == 'UPDATE' || variables.own
      reason: Forbidden
      message: pvc-sync may create and delete only the pods of a move.
    # A policy may have put a mirror in the place of the image's registry, or pinned its digest.
    - expression: >-
        request.operation != 'CREATE' || (
        !object.spec.?automountServiceAccountToken.orValue(true) && !has(object.spec.initContainers) &&
        !object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false) && !object.spec.?hostIPC.orValue(false) &&
        object.spec.?volumes.orValue([]).all(volume, has(volume.persistentVolumeClaim) || has(volume.emptyDir) || has(volume.downwardAPI)) &&
        object.spec.containers.all(container, [string(container.image), container.image.split('@')[0]].exists(name, name.endsWith({{ include "pvc-sync.image" . | base | toJson }})) &&
        !has(container.command) && container.?args.orValue(['copy'])[0] == 'copy' && !has(container.envFrom) &&
        container.?env.orValue([]).all(variable, !has(variable.valueFrom) || has(variable.valueFrom.fieldRef) || has(variable.valueFrom.resourceFieldRef)) &&
        !container.?securityContext.?privileged.orValue(false)))
      reason: Forbidden
      message: The pod of a move may only run pvc-sync's copy, with no token, no secret and nothing of the node's.
    - expression: >-
        request.operation != 'UPDATE' || (object.spec == oldObject.spec &&
        object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        object.metadata.?finalizers.orValue([]).filter(name, name != 'pvcsync.dev/move') ==
        oldObject.metadata.?finalizers.orValue([]).filter(name, name != 'pvcsync.dev/move') &&
        (variables.own || object.metadata.?annotations == oldObject.metadata.?annotations) &&
        [object, oldObject].all(pod, pod.metadata.?labels.orValue({}).all(key, key == 'pvcsync.dev/move' ||
        object.metadata.?labels[?key] == oldObject.metadata.?labels[?key])))
      reason: Forbidden
      message: For a move, pvc-sync may change only its own finalizer and label on a pod.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-move-volumes" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [persistentvolumes], operations: [UPDATE]}
  matchConditions:
    - name: pvc-sync
      expression: request.userInfo.username == {{ toJson $account }}
  variables:
    - name: specs
      expression: "[dyn(object.spec), dyn(oldObject.spec)]"
  validations:
    - expression: >-
        variables.specs.all(spec, spec.all(field, field in ['persistentVolumeReclaimPolicy', 'claimRef'] ||
        variables.specs.all(other, field in other && other[field] == spec[field]))) &&
        object.metadata.?labels == oldObject.metadata.?labels && object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences
      reason: Forbidden
      message: pvc-sync may change only the reclaim policy and the claimRef of a volume.
    - expression: >-
        has(oldObject.spec.claimRef) && has(object.spec.claimRef) &&
        dyn(object.spec.claimRef)['namespace'] == dyn(oldObject.spec.claimRef)['namespace']
        {{- with .Values.namespaces }} && dyn(object.spec.claimRef)['namespace'] in {{ toJson . }}{{ end }}
        {{- with include "pvc-sync.excluded" . | fromJsonArray }} && !(dyn(object.spec.claimRef)['namespace'] in {{ toJson . }}){{ end }}
      reason: Forbidden
      message: pvc-sync may hand a volume only to another claim of the same namespace, and only where it works.
{{- range list "-move-pods" "-move-volumes" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "pvc-sync.metadata" (list $ . "") }}
spec:
  policyName: {{ $name }}{{ . }}
  validationActions: [Deny]
{{- end }}
{{- range .Values.namespaces | default (list "") }}
{{- include "pvc-sync.grant" (list $ "-moves" . (include "pvc-sync.rules.moves" $)) }}
{{- end }}
{{- include "pvc-sync.grant" (list . "-moved-pvs" "" (include "pvc-sync.rules.moved-volumes" .)) }}
{{- else if and .Release.IsUpgrade (.Capabilities.APIVersions.Has "pvcsync.dev/v1alpha1/ReplicaMove") }}
{{- range .Values.namespaces | default (list "") }}
{{- range (lookup "pvcsync.dev/v1alpha1" "ReplicaMove" . "").items }}
{{- fail (printf "A replica of StatefulSet %s/%s is being moved, and could stay stopped without moveVolumes. Keep that value until the move has ended." .metadata.namespace .metadata.name) }}
{{- end }}
{{- range (lookup "pvcsync.dev/v1alpha1" "PVCMove" . "").items }}
{{- if and .spec.rename (dig "status" "moved" "" .) }}
{{- fail (printf "PVCMove %s/%s renames a template, and pods could wait for their volumes without moveVolumes. Keep that value until that PVCMove and its pending claims are gone." .metadata.namespace .metadata.name) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
