# As release 0.5.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: PVCMove
metadata:
  creationTimestamp: "2027-01-03T14:08:27Z"
  generation: 1
  name: move
  namespace: box-0007-x
  resourceVersion: "1782"
  uid: c9760ca2-939b-4152-8581-6caf98263bd1
spec:
  statefulSet: db
  suspend: false
  volumeClaimTemplates:
    data:
      storage: 200Mi
      storageClassName: new-disk
status:
  claims:
  - bytesCopied: 40807689
    keptClaim: data-db-1-old-x0ff06b78
    name: data-db-1
    secondsDown: 0
    step: Moved
  - bytesCopied: 42832120
    name: data-db-0
    secondsDown: 1
    step: FinishingCopy
  conditions:
  - lastTransitionTime: "2027-01-03T14:08:27Z"
    message: The move of pod db-0 is at the step FinishingCopy.
    observedGeneration: 1
    reason: Syncing
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-03T14:08:27Z"
    message: The move of pod db-0 is at the step FinishingCopy.
    observedGeneration: 1
    reason: Syncing
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-03T14:08:27Z"
    message: ""
    observedGeneration: 1
    reason: Syncing
    status: "False"
    type: Stalled
  moved: 1/2
  observedGeneration: 1
