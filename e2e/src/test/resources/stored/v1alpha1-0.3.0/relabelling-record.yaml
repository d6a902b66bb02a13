# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: pvcsync.dev/v1alpha1
kind: StatefulSetRecreation
metadata:
  annotations:
    pvcsync.dev/fields: '{".spec":{"podManagementPolicy":"OrderedReady","serviceName":"db-headless","selector":{"matchLabels":{"app":"database"}},"labels":{"app":"database"},"updateStrategy":{"type":"RollingUpdate","rollingUpdate":{"partition":0}},"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Delete","whenScaled":"Delete"}},"data":{"storageClassName":"slow"},"logs":null}'
  creationTimestamp: "2026-12-30T01:47:59Z"
  generation: 2
  labels:
    velero.io/exclude-from-backup: "true"
  managedFields:
  - apiVersion: pvcsync.dev/v1alpha1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:pvcsync.dev/fields: {}
        f:labels:
          .: {}
          f:velero.io/exclude-from-backup: {}
      f:spec:
        .: {}
        f:claims:
          .: {}
          f:data:
            .: {}
            f:annotations: {}
            f:labels: {}
            f:removeAnnotations: {}
            f:removeLabels: {}
            f:storage: {}
          f:logs:
            .: {}
            f:annotations: {}
            f:labels: {}
            f:removeAnnotations: {}
            f:removeLabels: {}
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
            f:labels:
              .: {}
              f:tier: {}
            f:storage: {}
      f:status:
        .: {}
        f:phase: {}
    manager: pvc-sync
    operation: Update
    time: "2026-12-30T01:47:59Z"
  name: db
  namespace: shop
  resourceVersion: "787"
  uid: 3fa1c81b-afbc-4a02-85e3-2cede2cc4bcc
spec:
  claims:
    data:
      annotations: {}
      labels: {}
      removeAnnotations: []
      removeLabels: []
      storage: 2Gi
    logs:
      annotations: {}
      labels: {}
      removeAnnotations: []
      removeLabels: []
  replicas: 2
  retiredKeys: {}
  source:
    kind: StatefulSet
    name: db
    uid: dc37eeaa-ec4d-420c-a874-2e42b88029a6
  statefulSet: '{"kind":"StatefulSet","apiVersion":"apps/v1","metadata":{"name":"db","namespace":"shop","labels":{"app":"db","pvcsync.dev/pending":"Syncing"},"annotations":{"pvcsync.dev/allow":"all","pvcsync.dev/requested-templates":"{\".spec\":{\"podManagementPolicy\":\"OrderedReady\",\"serviceName\":\"db-headless\",\"selector\":{\"matchLabels\":{\"app\":\"database\"}},\"labels\":{\"app\":\"database\"},\"updateStrategy\":{\"type\":\"RollingUpdate\",\"rollingUpdate\":{\"partition\":0}},\"persistentVolumeClaimRetentionPolicy\":{\"whenDeleted\":\"Delete\",\"whenScaled\":\"Delete\"}},\"data\":{\"annotations\":{\"a\":\"b\"},\"labels\":{\"tier\":\"gold\"},\"storage\":\"2Gi\",\"storageClassName\":\"slow\"},\"logs\":null}"},"managedFields":[{"manager":"kubectl","operation":"Apply","apiVersion":"apps/v1","time":"2026-12-30T01:47:58Z","fieldsType":"FieldsV1","fieldsV1":{"f:metadata":{"f:annotations":{"f:pvcsync.dev/allow":{},"f:pvcsync.dev/requested-templates":{}},"f:labels":{"f:app":{}}},"f:spec":{"f:persistentVolumeClaimRetentionPolicy":{"f:whenDeleted":{},"f:whenScaled":{}},"f:podManagementPolicy":{},"f:replicas":{},"f:selector":{},"f:serviceName":{},"f:template":{"f:metadata":{"f:labels":{"f:app":{}}},"f:spec":{"f:containers":{"k:{\"name\":\"main\"}":{".":{},"f:image":{},"f:name":{}}},"f:schedulerName":{}}},"f:volumeClaimTemplates":{}}}}]},"spec":{"replicas":2,"selector":{"matchLabels":{"app":"db"}},"template":{"metadata":{"labels":{"app":"db"}},"spec":{"containers":[{"name":"main","image":"database:2","resources":{},"terminationMessagePath":"/dev/termination-log","terminationMessagePolicy":"File","imagePullPolicy":"IfNotPresent"}],"restartPolicy":"Always","terminationGracePeriodSeconds":30,"dnsPolicy":"ClusterFirst","securityContext":{},"schedulerName":"stand-in"}},"volumeClaimTemplates":[{"kind":"PersistentVolumeClaim","apiVersion":"v1","metadata":{"name":"data"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"},"status":{"phase":"Pending"}},{"kind":"PersistentVolumeClaim","apiVersion":"v1","metadata":{"name":"logs"},"spec":{"accessModes":["ReadWriteOnce"],"resources":{"requests":{"storage":"1Gi"}},"storageClassName":"standard","volumeMode":"Filesystem"},"status":{"phase":"Pending"}}],"serviceName":"db","podManagementPolicy":"Parallel","updateStrategy":{"type":"RollingUpdate","rollingUpdate":{"partition":2147480000}},"revisionHistoryLimit":10,"persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Retain","whenScaled":"Retain"}}}'
  statefulSetUID: dc37eeaa-ec4d-420c-a874-2e42b88029a6
  volumeClaimTemplates:
    data:
      annotations:
        a: b
      labels:
        tier: gold
      storage: 2Gi
status:
  phase: Held
