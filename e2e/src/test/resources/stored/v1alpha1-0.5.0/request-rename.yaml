# As release 0.5.0 stored it, read back from the API server. Never edit this.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    meta.helm.sh/release-name: db
    meta.helm.sh/release-namespace: box-0006-x
    pvcsync.dev/requested-templates: '{".notes":{"acceptedMounts":"f188b0ffc0124a30","mayRemove":true,"mayAdd":true,"renamed":{"data":"store"}},".added":{"store":{"kind":"PersistentVolumeClaim","apiVersion":"v1","metadata":{"name":"store"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"old-disk","volumeMode":"Filesystem"},"status":{"phase":"Pending"}}},"data":null}'
  creationTimestamp: "2027-01-03T14:08:09Z"
  generation: 2
  labels:
    app.kubernetes.io/managed-by: Helm
    pvcsync.dev/pending: Requested
    pvcsync.dev/volumes-pending: "true"
  name: db
  namespace: box-0006-x
  resourceVersion: "955"
  uid: ba04fa82-4c6e-4e74-8e20-ad4bb80ec9bc
spec:
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: Delete
    whenScaled: Retain
  podManagementPolicy: Parallel
  replicas: 2
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: db
  serviceName: db
  template:
    metadata:
      labels:
        app: db
    spec:
      containers:
      - command:
        - sh
        - -ec
        - |
          [ "$(id -u)" != 0 ] || chown postgres /data
          if [ ! -d "$PGDATA" ]; then
            su -p postgres -c "$(which initdb) --auth=trust --no-sync --no-locale"
            echo "host all all all trust" >> "$PGDATA/pg_hba.conf"
          fi
          exec su -p postgres -c "exec $(which postgres) -c listen_addresses=0.0.0.0 -c shared_buffers=16MB"
        env:
        - name: PGDATA
          value: /data/postgres
        image: postgres:next
        imagePullPolicy: Never
        name: postgres
        readinessProbe:
          failureThreshold: 10
          periodSeconds: 1
          successThreshold: 1
          tcpSocket:
            port: 5432
          timeoutSeconds: 1
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
        volumeMounts:
        - mountPath: /data
          name: store
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
      volumes:
      - name: store
        persistentVolumeClaim:
          claimName: Waiting-for-pvc-sync
  updateStrategy:
    rollingUpdate:
      partition: 0
    type: RollingUpdate
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: data
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
      storageClassName: old-disk
      volumeMode: Filesystem
    status:
      phase: Pending
status:
  availableReplicas: 2
  collisionCount: 0
  currentReplicas: 2
  currentRevision: db-cbdb7b4bc
  readyReplicas: 2
  replicas: 2
  updateRevision: db-d7b6fd8f5
