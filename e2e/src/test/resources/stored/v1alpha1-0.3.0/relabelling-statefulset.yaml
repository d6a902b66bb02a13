# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    pvcsync.dev/allow: all
    pvcsync.dev/barrier: "3"
    pvcsync.dev/requested-templates: '{".spec":{"podManagementPolicy":"OrderedReady","serviceName":"db-headless","selector":{"matchLabels":{"app":"database"}},"labels":{"app":"database"},"updateStrategy":{"type":"RollingUpdate","rollingUpdate":{"partition":0}},"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Delete","whenScaled":"Delete"}},"data":{"annotations":{"a":"b"},"labels":{"tier":"gold"},"storage":"2Gi","storageClassName":"slow"},"logs":null}'
  creationTimestamp: "2026-12-30T01:47:57Z"
  deletionGracePeriodSeconds: 0
  deletionTimestamp: "2026-12-30T01:47:59Z"
  finalizers:
  - pvcsync.dev/hold
  generation: 3
  labels:
    app: db
    pvcsync.dev/pending: Syncing
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:pvcsync.dev/allow: {}
          f:pvcsync.dev/requested-templates: {}
        f:labels:
          f:app: {}
      f:spec:
        f:persistentVolumeClaimRetentionPolicy:
          f:whenDeleted: {}
          f:whenScaled: {}
        f:podManagementPolicy: {}
        f:replicas: {}
        f:selector: {}
        f:serviceName: {}
        f:template:
          f:metadata:
            f:labels:
              f:app: {}
          f:spec:
            f:containers:
              k:{"name":"main"}:
                .: {}
                f:image: {}
                f:name: {}
            f:schedulerName: {}
        f:volumeClaimTemplates: {}
    manager: kubectl
    operation: Apply
    time: "2026-12-30T01:47:58Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:pvcsync.dev/pending: {}
    manager: pvc-sync-report
    operation: Update
    time: "2026-12-30T01:47:58Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:availableReplicas: {}
        f:collisionCount: {}
        f:currentReplicas: {}
        f:currentRevision: {}
        f:observedGeneration: {}
        f:readyReplicas: {}
        f:replicas: {}
        f:updateRevision: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-30T01:47:59Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:pvcsync.dev/barrier: {}
        f:finalizers:
          .: {}
          v:"pvcsync.dev/hold": {}
    manager: pvc-sync
    operation: Update
    time: "2026-12-30T01:47:59Z"
  name: db
  namespace: shop
  resourceVersion: "801"
  uid: dc37eeaa-ec4d-420c-a874-2e42b88029a6
spec:
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: Retain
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
      - image: database:2
        imagePullPolicy: IfNotPresent
        name: main
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: stand-in
      securityContext: {}
      terminationGracePeriodSeconds: 30
  updateStrategy:
    rollingUpdate:
      partition: 2147480000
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
      storageClassName: standard
      volumeMode: Filesystem
    status:
      phase: Pending
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      name: logs
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 1Gi
      storageClassName: standard
      volumeMode: Filesystem
    status:
      phase: Pending
status:
  availableReplicas: 2
  collisionCount: 0
  currentReplicas: 2
  currentRevision: db-5bc6875999
  observedGeneration: 3
  readyReplicas: 2
  replicas: 2
  updateRevision: db-65bcd74dcd
