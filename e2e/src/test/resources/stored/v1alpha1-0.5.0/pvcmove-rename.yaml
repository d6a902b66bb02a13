# As release 0.5.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: PVCMove
metadata:
  creationTimestamp: "2027-01-03T14:08:13Z"
  generation: 1
  name: move
  namespace: box-0006-x
  resourceVersion: "1127"
  uid: 80cff154-731a-4142-98aa-1c896cf5a4b7
spec:
  rename:
    data: store
  statefulSet: db
  suspend: false
status:
  claims:
  - bytesCopied: 0
    name: store-db-1
    secondsDown: 0
    step: Moved
  - bytesCopied: 0
    name: store-db-0
    secondsDown: 0
    step: Pending
  conditions:
  - lastTransitionTime: "2027-01-03T14:08:13Z"
    message: Each volume follows as its pod is replaced. The edit can be rolled back.
    observedGeneration: 1
    reason: Synced
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-03T14:08:13Z"
    message: ""
    observedGeneration: 1
    reason: Synced
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-03T14:08:13Z"
    message: ""
    observedGeneration: 1
    reason: Synced
    status: "False"
    type: Stalled
  moved: 1/2
  observedGeneration: 1
