# As release 0.5.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: ReplicaMove
metadata:
  creationTimestamp: "2027-01-03T14:08:17Z"
  finalizers:
  - pvcsync.dev/move
  generation: 3
  labels:
    velero.io/exclude-from-backup: "true"
  name: db
  namespace: box-0006-x
  resourceVersion: "1124"
  uid: d9d09e20-df58-40f6-99f0-9474cdecc89a
spec:
  namespaceUID: 31c86573-893b-4fe5-8144-864f9d6e30ff
  ordinal: 1
  pvcMove: move
  pvcMoveUID: 80cff154-731a-4142-98aa-1c896cf5a4b7
  renames:
  - from: data
    reclaimPolicy: Delete
    to: store
    volume: pvc-041cb4ce-a5bd-4acb-a5e4-894ee31ac140
status:
  phase: Renamed
  podUID: 181fa8f7-48f8-487e-b9f1-7e753cb5af9a
