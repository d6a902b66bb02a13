apiVersion: v1
kind: Service
metadata:
  name: {{ .Values.serviceName | default .Release.Name }}
spec:
  clusterIP: None
  selector: {app: {{ .Release.Name }}}
  ports: [{name: postgres, port: 5432}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ .Values.serviceName | default .Release.Name }}
  podManagementPolicy: {{ .Values.podManagementPolicy }}
  # With this policy, a mistake about owners costs the data.
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}
  {{- if .Values.onDelete }}
  updateStrategy: {type: OnDelete}
  {{- end }}
  selector:
    matchLabels: {{ merge (dict "app" .Release.Name) .Values.selectorLabels | toJson }}
  template:
    metadata:
      labels: {{ merge (dict "app" .Release.Name) .Values.selectorLabels .Values.podLabels | toJson }}
    spec:
      {{- if .Values.restricted }}
      securityContext: {runAsNonRoot: true, runAsUser: 999, runAsGroup: 999, fsGroup: 999, seccompProfile: {type: RuntimeDefault}}
      {{- end }}
      containers:
        - name: postgres
          {{- if .Values.restricted }}
          securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
          {{- end }}
          image: {{ .Values.image }}
          imagePullPolicy: Never
          env: [{name: PGDATA, value: /data/postgres}]
          command:
            - sh
            - -ec
            - |
              {{- $as := .Values.restricted | ternary "sh -c" "su -p postgres -c" }}
              [ "$(id -u)" != 0 ] || chown postgres /data
              if [ ! -d "$PGDATA" ]; then
                {{ $as }} "$(which initdb) --auth=trust --no-sync --no-locale"
                echo "host all all all trust" >> "$PGDATA/pg_hba.conf"
              fi
              exec {{ $as }} "exec $(which postgres) -c listen_addresses=0.0.0.0 -c shared_buffers=16MB"
          readinessProbe:
            tcpSocket: {port: 5432}
            periodSeconds: 1
            failureThreshold: 10
          volumeMounts:
            - {name: {{ .Values.persistence.name }}, mountPath: /data}
            {{- if .Values.logs }}
            - {name: logs, mountPath: /logs}
            {{- end }}
  {{- if not .Values.persistence.enabled }}
      volumes: [{name: {{ .Values.persistence.name }}, emptyDir: {}}]
  {{- else }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: {{ .Values.persistence.name }}
        {{- with .Values.persistence.annotations }}
        annotations: {{ toJson . }}
        {{- end }}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.persistence.size }}
    {{- if .Values.logs }}
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: logs}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
    {{- end }}
  {{- end }}
