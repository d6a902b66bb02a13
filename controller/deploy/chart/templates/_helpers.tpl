{{- define "pvc-sync.name" -}}
{{ .Values.nameOverride | default .Chart.Name }}
{{- end }}

{{/* Short enough to take a suffix and still be a DNS label. */}}
{{- define "pvc-sync.fullname" -}}
{{- $name := include "pvc-sync.name" . }}
{{- $full := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- .Values.fullnameOverride | default $full | trunc 52 | trimSuffix "-" }}
{{- end }}

{{- define "pvc-sync.selector" -}}
app.kubernetes.io/name: {{ include "pvc-sync.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "pvc-sync.labels" -}}
{{ include "pvc-sync.selector" . }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* Takes the root, a suffix for the name, and a namespace or "" for a cluster-wide object. */}}
{{- define "pvc-sync.metadata" -}}
{{- $root := index . 0 -}}
metadata:
  name: {{ include "pvc-sync.fullname" $root }}{{ index . 1 }}
  {{- with index . 2 }}
  namespace: {{ . | quote }}
  {{- end }}
  labels:
    {{- include "pvc-sync.labels" $root | nindent 4 }}
{{- end }}

{{/* Takes a setting of true, false or auto, and what auto means. Empty unless it is on. */}}
{{- define "pvc-sync.on" -}}
{{- $setting := toString (index . 0) }}
{{- if or (eq $setting "true") (and (eq $setting "auto") (index . 1)) }}on{{ end }}
{{- end }}

{{- define "pvc-sync.webhook" -}}
{{ include "pvc-sync.on" (list .Values.webhook.enabled (empty .Values.namespaces)) }}
{{- end }}

{{- define "pvc-sync.image" -}}
{{- with .Values.image }}
{{- with .registry }}{{ . }}/{{ end }}{{ .repository }}
{{- if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}
{{- end }}

{{/* A requirement for a namespaceSelector, or nothing if all namespaces are watched. */}}
{{- define "pvc-sync.watched" -}}
{{- with .Values.namespaces -}}
- {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
{{- end }}
{{- end }}

{{/* The same for a webhook, which is not called in an excluded namespace either. */}}
{{- define "pvc-sync.called" -}}
{{- with include "pvc-sync.excluded" . | fromJsonArray -}}
- {key: kubernetes.io/metadata.name, operator: NotIn, values: {{ toJson . }}}
{{- else }}
{{- include "pvc-sync.watched" . }}
{{- end }}
{{- end }}

{{/* Takes the root, a suffix for the name, a namespace or "", and the rules as text. */}}
{{- define "pvc-sync.grant" -}}
{{- $root := index . 0 }}
{{- $kind := index . 2 | empty | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
{{ include "pvc-sync.metadata" . }}
rules:
  {{- index . 3 | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
{{ include "pvc-sync.metadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ include "pvc-sync.fullname" $root }}{{ index . 1 }}
subjects:
  - kind: ServiceAccount
    name: {{ include "pvc-sync.fullname" $root }}
    namespace: {{ $root.Release.Namespace | quote }}
{{- end }}

{{- /* Whether "volume" stands in for a claim template that is about to be added. */}}
{{- define "pvc-sync.isStandIn" -}}
volume.?persistentVolumeClaim.?claimName.orValue('') == 'Waiting-for-pvc-sync'
{{- end }}

{{- /*
Whether a request is the StatefulSet controller's. Where that goes by another name, it is known by
its right to write a StatefulSet's status, and by sending no options. An administrator's kubectl, the
garbage collector and the kubelet all send some.
*/}}
{{- define "pvc-sync.byStatefulSetController" -}}
(request.userInfo.username == 'system:serviceaccount:kube-system:statefulset-controller' ||
!has(request.options.fieldManager) && !has(request.options.propagationPolicy) && !has(request.options.preconditions) &&
authorizer.group('apps').resource('statefulsets').subresource('status').namespace(request.namespace).check('update').allowed())
{{- end }}

{{- /* The metadata of an object that Helm creates before an uninstall. Takes the root and its turn. */}}
{{- define "pvc-sync.uninstallHook" -}}
{{- $root := index . 0 -}}
{{ include "pvc-sync.metadata" (list $root "-uninstall" $root.Release.Namespace) }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: {{ index . 1 | quote }}
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
{{- end }}
