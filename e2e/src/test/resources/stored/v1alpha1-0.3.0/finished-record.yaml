# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: StatefulSetRecreation
metadata:
  creationTimestamp: "2026-12-30T01:47:55Z"
  generation: 4
  labels:
    velero.io/exclude-from-backup: "true"
  managedFields:
  - apiVersion: pvcsync.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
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
        f:retiredKeys:
          .: {}
          f:data:
            .: {}
            f:annotations: {}
            f:labels: {}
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
    time: "2026-12-30T01:47:56Z"
  name: db
  namespace: finished
  resourceVersion: "678"
  uid: dd34c299-86c1-40c1-bdd3-4e2361714296
spec:
  claims:
    data:
      annotations:
        a: b
      labels: {}
      removeAnnotations:
      - old
      removeLabels: []
  managedKeys: '{"data":{"annotations":{"a":"PVCSync/db"}}}'
  replicas: 2
  retiredKeys:
    data:
      annotations:
      - old
      labels: []
  source:
    kind: PVCSync
    name: db
    uid: e5351f22-28b8-4ab3-a378-a57483d9fbda
  statefulSet: '{"kind":"StatefulSet","apiVersion":"apps/v1","metadata":{"name":"db","namespace":"finished","labels":{"app":"db"},"annotations":{"pvcsync.dev/allow":"all"},"managedFields":[{"manager":"kubectl","operation":"Apply","apiVersion":"apps/v1","time":"2026-12-30T01:47:55Z","fieldsType":"FieldsV1","fieldsV1":{"f:metadata":{"f:annotations":{"f:pvcsync.dev/allow":{}},"f:labels":{"f:app":{}}},"f:spec":{"f:persistentVolumeClaimRetentionPolicy":{"f:whenDeleted":{},"f:whenScaled":{}},"f:podManagementPolicy":{},"f:replicas":{},"f:selector":{},"f:serviceName":{},"f:template":{"f:metadata":{"f:labels":{"f:app":{}}},"f:spec":{"f:containers":{"k:{\"name\":\"main\"}":{".":{},"f:image":{},"f:name":{}}},"f:schedulerName":{}}},"f:volumeClaimTemplates":{}}}}]},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"db"}},"template":{"metadata":{"labels":{"app":"db"}},"spec":{"containers":[{"name":"main","image":"database:1","resources":{},"terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File","imagePullPolicy":"IfNotPresent"}],"restartPolicy":"Always","terminationGracePeriodSeconds":30,"dnsPolicy":"ClusterFirst","securityContext":{},"schedulerName":"stand-in"}},"volumeClaimTemplates":[{"kind":"PersistentVolumeClaim","apiVersion":"v1","metadata":{"name":"data","annotations":{"old":"1"}},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"},"status":{"phase":"Pending"}}],"serviceName":"db","podManagementPolicy":"Parallel","updateStrategy":{"type":"RollingUpdate","rollingUpdate":{"partition":0}},"revisionHistoryLimit":10,"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Delete","whenScaled":"Delete"}}}'
  statefulSetUID: 5605adad-d1dd-46b6-80e7-a365b838615c
  volumeClaimTemplates:
    data:
      annotations:
        a: b
      labels: {}
      storage: 1Gi
status:
  currentUID: 9c3f2e47-1c2c-435c-9475-78889f26ef2b
  phase: Finished
