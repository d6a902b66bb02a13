# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  annotations:
    pvcsync.dev/allow: all
    pvcsync.dev/managed-keys: '{"data":{"annotations":{"a":"PVCSync/db"}}}'
  creationTimestamp: "2026-12-30T01:47:56Z"
  generation: 1
  labels:
    app: db
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:pvcsync.dev/allow: {}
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
    time: "2026-12-30T01:47:55Z"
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
        f:updatedReplicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-30T01:47:56Z"
  name: db
  namespace: finished
  resourceVersion: "677"
  uid: 9c3f2e47-1c2c-435c-9475-78889f26ef2b
spec:
  persistentVolumeClaimRetentionPolicy:
    whenDeleted: Delete
    whenScaled: Delete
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
      - image: database:1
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
      partition: 0
    type: RollingUpdate
  volumeClaimTemplates:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata:
      annotations:
        a: b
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
status:
  availableReplicas: 2
  collisionCount: 0
  currentReplicas: 2
  currentRevision: db-85788f847
  observedGeneration: 1
  readyReplicas: 2
  replicas: 2
  updateRevision: db-85788f847
  updatedReplicas: 2
