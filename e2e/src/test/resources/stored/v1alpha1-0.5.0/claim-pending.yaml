# As release 0.5.0 stored it, read back from the API server. Never edit this.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pvcsync.dev/paired-with: data
  creationTimestamp: "2027-01-03T14:08:13Z"
  finalizers:
  - pvcsync.dev/move
  - kubernetes.io/pvc-protection
  labels:
    pvcsync.dev/move: db
  name: store-db-0
  namespace: box-0006-x
  ownerReferences:
  - apiVersion: apps/v1
    blockOwnerDeletion: true
    controller: true
    kind: StatefulSet
    name: db
    uid: 4983e48a-bbfa-4a89-b4e6-e7110a9b6bdc
  resourceVersion: "988"
  uid: 8d325e12-c502-4d3d-a53d-cb5660af43c8
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: old-disk
  volumeMode: Filesystem
  volumeName: pvc-8014da2a-0ca6-4264-a91f-c880f21a1ea8
status:
  phase: Pending
