{{- /*
Before Helm removes anything, this Job lets the controller finish its work and stops it. Whoever
applies the output of `helm template` would run it at once. There `lookup` finds nothing.
*/}}
{{- if kindIs "bool" .Values.uninstallHook | ternary .Values.uninstallHook (lookup "v1" "Namespace" "" "kube-system") }}
{{- $name := include "pvc-sync.fullname" . }}
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
{{ include "pvc-sync.uninstallHook" (list . 0) }}
rules:
  - {apiGroups: [apps], resources: [deployments], resourceNames: [{{ $name }}], verbs: [get]}
  - {apiGroups: [apps], resources: [deployments/scale], resourceNames: [{{ $name }}], verbs: [patch]}
  - {apiGroups: [""], resources: [pods], verbs: [list]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [{{ $name }}], verbs: [delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
{{ include "pvc-sync.uninstallHook" (list . 1) }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}-uninstall}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: batch/v1
kind: Job
{{ include "pvc-sync.uninstallHook" (list . 2) }}
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 240
  template:
    metadata:
      {{- with .Values.podLabels }}
      labels: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: Never
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      containers:
        - name: stop
          image: {{ include "pvc-sync.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - stop
            - --namespace={{ .Release.Namespace }}
            - --deployment={{ $name }}
            {{- range .Values.namespaces }}
            - --watched={{ . }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          resources: {{- toYaml .Values.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
{{- end }}
