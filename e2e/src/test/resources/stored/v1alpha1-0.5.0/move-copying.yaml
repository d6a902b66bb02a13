# As release 0.5.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: ReplicaMove
metadata:
  creationTimestamp: "2027-01-03T14:08:28Z"
  finalizers:
  - pvcsync.dev/move
  generation: 1
  labels:
    velero.io/exclude-from-backup: "true"
  name: db
  namespace: box-0007-x
  resourceVersion: "1567"
  uid: 7d10e176-9ba9-432e-be6f-8c99f736bce9
spec:
  claims:
    data:
      keptClaim: data-db-1-old-x0ff06b78
      oldVolume: pvc-61358811-8b0e-4f82-8904-be240f129421
      target:
        storage: 200Mi
        storageClassName: new-disk
      temporaryClaim: data-db-1-new-x0ff06b78
      uid: 61358811-8b0e-4f82-8904-be240f129421
  copyPod: db-1-copy-x0ff06b78
  namespaceUID: 9ba2c441-5da9-46e4-8715-b5fa334eae71
  ordinal: 1
  pvcMove: move
  pvcMoveUID: c9760ca2-939b-4152-8581-6caf98263bd1
status:
  phase: Copying
