{{- $name := include "pvc-sync.fullname" . }}
{{- $webhook := include "pvc-sync.webhook" . }}
{{- if and .Values.hostNetwork $webhook (eq (int .Values.webhook.port) 10250) }}
{{- fail "With hostNetwork, port 10250 is the kubelet's. Set webhook.port to one that is free on the nodes." }}
{{- end }}
{{- $certSecret := and $webhook .Values.webhook.certSecret -}}
apiVersion: apps/v1
kind: Deployment
{{ include "pvc-sync.metadata" (list . "" .Release.Namespace) }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if .Values.hostNetwork }}
  # An old pod goes first, since a new one may find no other node on which its ports are free.
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
  {{- end }}
  selector:
    matchLabels:
      {{- include "pvc-sync.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "pvc-sync.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      {{- if .Values.hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      # The controller takes up to 50 seconds to finish its recreations and the webhook's requests.
      terminationGracePeriodSeconds: 60
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- with get $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.affinity }}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchLabels:
                    {{- include "pvc-sync.selector" . | nindent 20 }}
      {{- end }}
      containers:
        - name: pvc-sync
          image: {{ include "pvc-sync.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --leader-elect
            - --lease-name={{ $name }}
            - --workers={{ .Values.workers }}
            - --max-held={{ .Values.maxHeld }}
            - --log-format={{ .Values.logFormat }}
            - --druid={{ .Values.druid.enabled }}
            - --http-address={{ .Values.bindAddress }}:{{ .Values.httpPort }}
            {{- range .Values.namespaces }}
            - --namespace={{ . }}
            {{- end }}
            {{- range include "pvc-sync.excluded" . | fromJsonArray }}
            - --exclude-namespace={{ . }}
            {{- end }}
            {{- if $webhook }}
            - --webhook-address={{ .Values.bindAddress }}:{{ .Values.webhook.port }}
            - --webhook-name={{ $name }}-webhook
            {{- end }}
            {{- if $certSecret }}
            - --webhook-cert-dir=/etc/pvc-sync/tls
            {{- end }}
            {{- if .Values.relabelPods }}
            - --relabel-pods
            {{- end }}
            {{- if .Values.moveVolumes }}
            - --move-image={{ include "pvc-sync.image" . }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ . | quote }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: http, containerPort: {{ .Values.httpPort }}}
            {{- if $webhook }}
            - {name: webhook, containerPort: {{ .Values.webhook.port }}}
            {{- end }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml .Values.resources | nindent 12 }}
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          {{- if or $certSecret .Values.extraVolumeMounts }}
          volumeMounts:
            {{- if $certSecret }}
            - {name: webhook-tls, mountPath: /etc/pvc-sync/tls, readOnly: true}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- end }}
      {{- if or $certSecret .Values.extraVolumes }}
      volumes:
        {{- if $certSecret }}
        - {name: webhook-tls, secret: {secretName: {{ $certSecret | quote }}}}
        {{- end }}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "pvc-sync.metadata" (list . "" .Release.Namespace) }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "pvc-sync.selector" . | nindent 6 }}
{{- end }}
