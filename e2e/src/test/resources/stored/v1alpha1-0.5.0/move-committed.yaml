# As release 0.5.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: ReplicaMove
metadata:
  creationTimestamp: "2027-01-03T14:08:32Z"
  finalizers:
  - pvcsync.dev/move
  generation: 4
  labels:
    velero.io/exclude-from-backup: "true"
  name: db
  namespace: box-0007-x
  resourceVersion: "1789"
  uid: aabcf969-7e3f-4078-9eaa-72bc60f9fecd
spec:
  claims:
    data:
      keptClaim: data-db-0-old-x37f1f152
      oldVolume: pvc-fa00d94e-1272-46ee-aa2d-d1dd9cf5aea6
      target:
        storage: 200Mi
        storageClassName: new-disk
      temporaryClaim: data-db-0-new-x37f1f152
      uid: fa00d94e-1272-46ee-aa2d-d1dd9cf5aea6
  copyPod: db-0-copy-x37f1f152
  namespaceUID: 9ba2c441-5da9-46e4-8715-b5fa334eae71
  ordinal: 0
  pvcMove: move
  pvcMoveUID: c9760ca2-939b-4152-8581-6caf98263bd1
status:
  phase: Committed
  podUID: afa9605c-5ffd-4d98-a58c-ea244dab9641
  swaps:
    data:
      claim: '{"metadata":{"annotations":{},"labels":{"app":"db"}},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"400Mi"}},"volumeMode":"Filesystem"}}'
      newReclaimPolicy: Delete
      newVolume: pvc-c83c4bb4-5a03-44c2-9b04-7a2c1aee2c9a
      oldReclaimPolicy: Delete
