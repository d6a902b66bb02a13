# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: ClusterPVCSync
metadata:
  annotations:
    kubectl.kubernetes.io/last-applied-configuration: |
      {"apiVersion":"pvcsync.dev/v1alpha1","kind":"ClusterPVCSync","metadata":{"annotations":{},"name":"stored"},"spec":{"namespaceSelector":{"matchLabels":{"stored-by":"0.3.0"}},"volumeClaimTemplates":{"*":{"annotations":{"backup":"daily"},"labels":{"tier":"gold"},"labelsFromNamespace":["team"]}}}}
  creationTimestamp: "2026-12-30T01:47:51Z"
  generation: 1
  managedFields:
  - apiVersion: pvcsync.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:kubectl.kubernetes.io/last-applied-configuration: {}
      f:spec:
        .: {}
        f:disablePVCAnnotationUpdate: {}
        f:namespaceSelector: {}
        f:volumeClaimTemplates:
          .: {}
          f:*:
            .: {}
            f:annotations:
              .: {}
              f:backup: {}
            f:labels:
              .: {}
              f:tier: {}
            f:labelsFromNamespace:
              .: {}
              v:"team": {}
    manager: kubectl-client-side-apply
    operation: Update
    time: "2026-12-30T01:47:51Z"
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
        f:namespaces: {}
        f:notInSync: {}
        f:observedGeneration: {}
        f:statefulSets: {}
    manager: pvc-sync
    operation: Update
    subresource: status
    time: "2026-12-30T01:47:52Z"
  name: stored
  resourceVersion: "614"
  uid: 5779b8bd-336b-4c5e-9121-6bf785b34f97
spec:
  disablePVCAnnotationUpdate: false
  namespaceSelector:
    matchLabels:
      stored-by: 0.3.0
  volumeClaimTemplates:
    '*':
      annotations:
        backup: daily
      labels:
        tier: gold
      labelsFromNamespace:
      - team
status:
  claims: 2/2
  conditions:
  - lastTransitionTime: "2026-12-30T01:47:52Z"
    message: 'In sync: 2 claims of 1 StatefulSet in 1 namespace.'
    observedGeneration: 1
    reason: Synced
    status: "True"
    type: Ready
  - lastTransitionTime: "2026-12-30T01:47:52Z"
    message: ""
    observedGeneration: 1
    reason: Synced
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-30T01:47:51Z"
    message: ""
    observedGeneration: 1
    reason: Synced
    status: "False"
    type: Stalled
  namespaces: 1
  notInSync: []
  observedGeneration: 1
  statefulSets: 1
