{{- /* docs/permissions.md gives the reason for each rule. */ -}}

{{- define "pvc-sync.rules.watched" }}
- {apiGroups: [pvcsync.dev], resources: [pvcmoves, pvcsyncs], verbs: [get, list, watch]}
- {apiGroups: [pvcsync.dev], resources: [pvcmoves/status, pvcsyncs/status], verbs: [patch]}
- {apiGroups: [pvcsync.dev], resources: [replicamoves], verbs: [list]}
- {apiGroups: [pvcsync.dev], resources: [statefulsetrecreations], verbs: [get, list, watch, create, update, delete]}
- {apiGroups: [apps], resources: [statefulsets], verbs: [get, list, watch, create, patch, delete]}
- {apiGroups: [apps], resources: [statefulsets/status], verbs: [patch]}
- {apiGroups: [apps], resources: [controllerrevisions, daemonsets, replicasets], verbs: [list]}
- {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch]}
- {apiGroups: [batch], resources: [jobs], verbs: [list]}
- {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch, patch]}
- {apiGroups: [""], resources: [limitranges, pods, replicationcontrollers, resourcequotas], verbs: [list]}
- {apiGroups: [""], resources: [events], verbs: [list, create, patch]}
{{- if include "pvc-sync.webhook" . }}
- {apiGroups: [""], resources: [resourcequotas], verbs: [watch]}
{{- end }}
{{- if .Values.namespaces }}
- {apiGroups: [""], resources: [namespaces], verbs: [get]}
{{- end }}
{{- if .Values.druid.enabled }}
- {apiGroups: [druid.apache.org], resources: [druids], verbs: [get, list, watch]}
- {apiGroups: [druid.apache.org], resources: [druids/finalizers], verbs: [update]}
{{- end }}
{{- end }}

{{- /* RBAC cannot tell a dry run from a write. The guard can. */}}
{{- define "pvc-sync.rules.dry-run" }}
- {apiGroups: [""], resources: [pods], verbs: [create, patch]}
- {apiGroups: [apps], resources: [controllerrevisions], verbs: [patch]}
{{- end }}

{{- define "pvc-sync.rules.volumes" }}
- {apiGroups: [""], resources: [persistentvolumes], verbs: [list, watch]}
{{- end }}

{{- define "pvc-sync.rules.cluster" }}
- {apiGroups: [""], resources: [namespaces], verbs: [list, watch]}
{{- if not .Values.namespaces }}
- {apiGroups: [pvcsync.dev], resources: [clusterpvcsyncs], verbs: [list, watch]}
- {apiGroups: [pvcsync.dev], resources: [clusterpvcsyncs/status], verbs: [patch]}
- {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicybindings], verbs: [list]}
{{- end }}
- {apiGroups: [storage.k8s.io], resources: [volumeattributesclasses], verbs: [get, list, watch]}
- {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list, watch]}
{{- if include "pvc-sync.webhook" . }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [{{ include "pvc-sync.fullname" . }}-webhook]
  verbs: [get, list, watch{{ if not .Values.webhook.certSecret }}, patch{{ end }}]
{{- end }}
{{- end }}

{{- define "pvc-sync.rules.own" }}
- {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
- {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ include "pvc-sync.fullname" . }}], verbs: [get, patch]}
{{- if include "pvc-sync.webhook" . }}
- {apiGroups: [""], resources: [events], verbs: [create, patch]}
{{- end }}
{{- if and (include "pvc-sync.webhook" .) (not .Values.webhook.certSecret) }}
- {apiGroups: [""], resources: [secrets], resourceNames: [{{ include "pvc-sync.fullname" . }}-webhook], verbs: [get, list, watch, patch]}
{{- end }}
{{- end -}}

apiVersion: v1
kind: ServiceAccount
{{ include "pvc-sync.metadata" (list . "" .Release.Namespace) }}
  {{- with .Values.serviceAccount.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- range .Values.namespaces | default (list "") }}
{{- include "pvc-sync.grant" (list $ "" . (include "pvc-sync.rules.watched" $)) }}
{{- include "pvc-sync.grant" (list $ "-dry-run" . (include "pvc-sync.rules.dry-run" $)) }}
{{- end }}
{{- $clusterWide := or (empty .Values.namespaces) (include "pvc-sync.webhook" .) }}
{{- if $clusterWide }}
{{- include "pvc-sync.grant" (list . "-cluster" "" (include "pvc-sync.rules.cluster" .)) }}
{{- end }}
{{- if or $clusterWide .Values.rbac.readVolumes }}
{{- include "pvc-sync.grant" (list . "-volumes" "" (include "pvc-sync.rules.volumes" .)) }}
{{- end }}
{{- include "pvc-sync.grant" (list . "-own" .Release.Namespace (include "pvc-sync.rules.own" .)) }}
{{- if include "pvc-sync.on" (list .Values.rbac.aggregate (empty .Values.namespaces)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "pvc-sync.metadata" (list . "-view" "") }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - {apiGroups: [pvcsync.dev], resources: [clusterpvcsyncs, pvcmoves, pvcsyncs, replicamoves, statefulsetrecreations], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{ include "pvc-sync.metadata" (list . "-edit" "") }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - {apiGroups: [pvcsync.dev], resources: [pvcmoves, pvcsyncs], verbs: [create, update, patch, delete, deletecollection]}
{{- end }}
