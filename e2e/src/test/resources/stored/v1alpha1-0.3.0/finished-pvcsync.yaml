# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: PVCSync
metadata:
  creationTimestamp: "2026-12-30T01:47:55Z"
  generation: 1
  managedFields:
  - apiVersion: pvcsync.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:disablePVCAnnotationUpdate: {}
        f:statefulSets:
          .: {}
          f:names:
            .: {}
            v:"db": {}
        f:strategy: {}
        f:volumeClaimTemplates:
          .: {}
          f:data:
            .: {}
            f:annotations:
              .: {}
              f:a: {}
            f:removeAnnotations:
              .: {}
              v:"old": {}
    manager: tests
    operation: Update
    time: "2026-12-30T01:47:55Z"
  - apiVersion: pvcsync.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:claims: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Reconciling"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Stalled"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"VolumesReady"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:lastChange:
          .: {}
          f:changes: {}
          f:newUID: {}
          f:oldUID: {}
          f:statefulSet: {}
          f:time: {}
        f:observedGeneration: {}
        f:statefulSets: {}
        f:strategy: {}
    manager: pvc-sync
    operation: Update
    subresource: status
    time: "2026-12-30T01:47:56Z"
  name: db
  namespace: finished
  resourceVersion: "682"
  uid: e5351f22-28b8-4ab3-a378-a57483d9fbda
spec:
  disablePVCAnnotationUpdate: false
  statefulSets:
    names:
    - db
  strategy: Recreate
  volumeClaimTemplates:
    data:
      annotations:
        a: b
      removeAnnotations:
      - old
status:
  claims: 2/2
  conditions:
  - lastTransitionTime: "2026-12-30T01:47:56Z"
    message: 'Could not sync StatefulSet db: DELETE statefulsetrecreations/db failed
      (503): injected fault. It is tried again by itself.'
    observedGeneration: 1
    reason: SyncFailed
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:47:56Z"
    message: 'Could not sync StatefulSet db: DELETE statefulsetrecreations/db failed
      (503): injected fault. It is tried again by itself.'
    observedGeneration: 1
    reason: SyncFailed
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:47:56Z"
    message: ""
    observedGeneration: 1
    reason: SyncFailed
    status: "False"
    type: Stalled
  - lastTransitionTime: "2026-12-30T01:47:56Z"
    message: ""
    observedGeneration: 1
    reason: Synced
    status: "True"
    type: VolumesReady
  lastChange:
    changes: template data (annotation "a", annotation "old")
    newUID: 9c3f2e47-1c2c-435c-9475-78889f26ef2b
    oldUID: 5605adad-d1dd-46b6-80e7-a365b838615c
    statefulSet: db
    time: "2026-12-30T01:47:56Z"
  observedGeneration: 1
  statefulSets:
  - claimsInSync: 2
    claimsModifying: 0
    claimsResizing: 0
    claimsTotal: 2
    message: 'Could not sync StatefulSet db: DELETE statefulsetrecreations/db failed
      (503): injected fault. It is tried again by itself. StatefulSet db came from
      kubectl apply: make the same edit in its manifest, or the next apply is refused.'
    name: db
    reason: SyncFailed
    strategy: Recreate
  strategy: Recreate
