# As release 0.5.0 stored it, read back from the API server. Never edit this.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
    pvcsync.dev/paired-with: store
    volume.beta.kubernetes.io/storage-provisioner: tmpfs.pvcsync.dev
    volume.kubernetes.io/selected-node: node
    volume.kubernetes.io/storage-provisioner: tmpfs.pvcsync.dev
  creationTimestamp: "2027-01-03T14:08:09Z"
  finalizers:
  - kubernetes.io/pvc-protection
  - pvcsync.dev/move
  labels:
    app: db
    pvcsync.dev/move: db
  name: data-db-0
  namespace: box-0006-x
  resourceVersion: "990"
  uid: 8014da2a-0ca6-4264-a91f-c880f21a1ea8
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
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  phase: Bound
