# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: StatefulSetRecreation
metadata:
  annotations:
    pvcsync.dev/witness: e3d56083-8589-45c7-8db5-28d179a3c435
  creationTimestamp: "2026-12-30T01:47:56Z"
  generation: 4
  labels:
    velero.io/exclude-from-backup: "true"
  managedFields:
  - apiVersion: pvcsync.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:pvcsync.dev/witness: {}
        f:labels:
          .: {}
          f:velero.io/exclude-from-backup: {}
      f:spec:
        .: {}
        f:claims:
          .: {}
          f:data:
            .: {}
            f:annotations:
              .: {}
              f:a: {}
            f:labels: {}
            f:removeAnnotations: {}
            f:removeLabels: {}
        f:managedKeys: {}
        f:replicas: {}
        f:retiredKeys: {}
        f:source:
          .: {}
          f:kind: {}
          f:name: {}
          f:uid: {}
        f:statefulSet: {}
        f:statefulSetUID: {}
        f:volumeClaimTemplates:
          .: {}
          f:data:
            .: {}
            f:annotations:
              .: {}
              f:a: {}
            f:labels: {}
            f:storage: {}
      f:status:
        .: {}
        f:currentUID: {}
        f:phase: {}
    manager: pvc-sync
    operation: Update
    time: "2026-12-30T01:47:57Z"
  name: db
  namespace: witnessed
  resourceVersion: "710"
  uid: 03d6dc51-daba-4490-9608-9aca7877b529
spec:
  claims:
    data:
      annotations:
        a: b
      labels: {}
      removeAnnotations: []
      removeLabels: []
  managedKeys: '{"data":{"annotations":{"a":"PVCSync/db"}}}'
  replicas: 0
  retiredKeys: {}
  source:
    kind: PVCSync
    name: db
    uid: 4afa7d2c-a7d8-4095-b74e-79e3f3e7fe6b
  statefulSet: '{"kind":"StatefulSet","apiVersion":"apps/v1","metadata":{"name":"db","namespace":"witnessed","labels":{"app":"db"},"managedFields":[{"manager":"tests","operation":"Update","apiVersion":"apps/v1","time":"2026-12-30T01:47:56Z","fieldsType":"FieldsV1","fieldsV1":{"f:metadata":{"f:labels":{".":{},"f:app":{}}},"f:spec":{"f:persistentVolumeClaimRetentionPolicy":{".":{},"f:whenDeleted":{},"f:whenScaled":{}},"f:podManagementPolicy":{},"f:replicas":{},"f:revisionHistoryLimit":{},"f:selector":{},"f:serviceName":{},"f:template":{"f:metadata":{"f:labels":{".":{},"f:app":{}}},"f:spec":{"f:containers":{"k:{\"name\":\"main\"}":{".":{},"f:image":{},"f:imagePullPolicy":{},"f:name":{},"f:resources":{},"f:terminationMessagePath":{},"f:terminationMessagePolicy":{}}},"f:dnsPolicy":{},"f:restartPolicy":{},"f:schedulerName":{},"f:securityContext":{},"f:terminationGracePeriodSeconds":{}}},"f:updateStrategy":{"f:rollingUpdate":{".":{},"f:partition":{}},"f:type":{}},"f:volumeClaimTemplates":{}}}}]},"spec":{"replicas":0,"selector":{"matchLabels":{"app":"db"}},"template":{"metadata":{"labels":{"app":"db"}},"spec":{"containers":[{"name":"main","image":"database:1","resources":{},"terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File","imagePullPolicy":"IfNotPresent"}],"restartPolicy":"Always","terminationGracePeriodSeconds":30,"dnsPolicy":"ClusterFirst","securityContext":{},"schedulerName":"stand-in"}},"volumeClaimTemplates":[{"kind":"PersistentVolumeClaim","apiVersion":"v1","metadata":{"name":"data"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"},"status":{"phase":"Pending"}}],"serviceName":"db","podManagementPolicy":"Parallel","updateStrategy":{"type":"RollingUpdate","rollingUpdate":{"partition":0}},"revisionHistoryLimit":10,"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Retain","whenScaled":"Retain"}}}'
  statefulSetUID: 51088621-61e7-4f10-94fb-d9f8dece7dc8
  volumeClaimTemplates:
    data:
      annotations:
        a: b
      labels: {}
      storage: 1Gi
status:
  currentUID: 2e11bcb0-2274-4f8b-81e5-dc4b033ef95b
  phase: Finished
