{{- /* Takes the root and a namespace. Empty unless pvc-sync has begun something there that takes its webhooks or its writes to finish. */}}
{{- define "pvc-sync.unfinishedIn" }}
{{- $served := (first .).Capabilities.APIVersions }}
{{- $namespace := last . }}
{{- range (lookup "apps/v1" "StatefulSet" $namespace "").items }}
{{- if or (dig "metadata" "annotations" "pvcsync.dev/requested-templates" "" .) (dig "metadata" "labels" "pvcsync.dev/volumes-pending" "" .) }}edit{{ end }}
{{- if has "pvcsync.dev/hold" .metadata.finalizers }}hold{{ end }}
{{- end }}
{{- range $kind := list "StatefulSetRecreation" "ReplicaMove" }}
{{- if $served.Has (print "pvcsync.dev/v1alpha1/" $kind) }}
{{- range (lookup "pvcsync.dev/v1alpha1" $kind $namespace "").items }}
{{- if not (has (dig "status" "phase" "" .) (list "Finished" "Failed")) }}record{{ end }}
{{- end }}
{{- end }}
{{- end }}
{{- range (lookup "policy/v1" "PodDisruptionBudget" $namespace "").items }}
{{- range dig "status" "conditions" list . }}{{ if hasPrefix "pvcsync.dev/" .type }}budget{{ end }}{{ end }}
{{- end }}
{{- range (lookup "v1" "PersistentVolumeClaim" $namespace "").items }}
{{- if dig "metadata" "annotations" "pvcsync.dev/paired-with" "" . }}rename{{ end }}
{{- end }}
{{- end }}

{{- /*
The namespaces that this revision excludes, in JSON. One with unfinished work is left for a later revision.
The answer is kept with the values, so that every template gets the same one however the cluster changes.
*/}}
{{- define "pvc-sync.excluded" }}
{{- if not (hasKey .Values "excludedNow") }}
{{- $excluded := list }}
{{- range .Values.excludeNamespaces }}
{{- if has . $.Values.namespaces }}
{{- fail (printf "Namespace %s is both in namespaces and in excludeNamespaces, which has kube-system by default. Take it out of one." .) }}
{{- else if not (or $.Values.namespaces (include "pvc-sync.unfinishedIn" (list $ .))) }}
{{- $excluded = append $excluded . }}
{{- end }}
{{- end }}
{{- $_ := set .Values "excludedNow" $excluded }}
{{- end }}
{{- toJson .Values.excludedNow }}
{{- end }}

{{- $excluded := include "pvc-sync.excluded" . | fromJsonArray }}
{{- if and $excluded (include "pvc-sync.on" (list .Values.guard.enabled true)) }}
{{- $name := include "pvc-sync.fullname" . }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "pvc-sync.metadata" (list . "-excluded" "") }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*/*"], operations: ["*"], scope: Namespaced}
    # Its reports, and what it needs if it is installed there. Its Roles limit the second kind by name.
    excludeResourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events{{ if not .Values.webhook.certSecret }}, secrets{{ end }}], operations: ["*"]}
      - {apiGroups: [pvcsync.dev], apiVersions: ["*"], resources: [pvcmoves/status, pvcsyncs/status], operations: [UPDATE]}
      - {apiGroups: [pvcsync.dev], apiVersions: ["*"], resources: [statefulsetrecreations], operations: [DELETE]}
      - {apiGroups: [coordination.k8s.io], apiVersions: [v1], resources: [leases], operations: ["*"]}
      - {apiGroups: [apps], apiVersions: [v1], resources: [deployments/scale], operations: [UPDATE]}
  matchConditions:
    - name: pvc-sync
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $name }}'
  validations:
    # It may still change or remove a label of its own that a StatefulSet has.
    - expression: >-
        request.operation == 'UPDATE' && request.resource.resource == 'statefulsets' && request.?subResource.orValue('') == '' &&
        object.spec == oldObject.spec && object.metadata.?annotations == oldObject.metadata.?annotations &&
        object.metadata.?finalizers == oldObject.metadata.?finalizers && object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
        [object, oldObject].all(either, either.metadata.?labels.orValue({}).all(key,
        object.metadata.?labels[?key] == oldObject.metadata.?labels[?key] ||
        key.matches('^pvcsync[.]dev/(pending|rollout|volumes-pending|earlier-mounts)$') && oldObject.metadata.?labels[?key].hasValue()))
      reason: Forbidden
      message: >-
        pvc-sync may change nothing in a namespace of the chart value excludeNamespaces. If it has begun work there, take the
        namespace out of that value until that has ended. Without the chart, delete the ValidatingAdmissionPolicyBinding
        {{ $name }}-excluded, and apply the manifests again afterwards.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "pvc-sync.metadata" (list . "-excluded" "") }}
    pvcsync.dev/excludes: "true"
spec:
  policyName: {{ $name }}-excluded
  validationActions: [Deny]
  matchResources:
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson $excluded }}}
{{- end }}
