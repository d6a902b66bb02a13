# As release 0.3.0 stored it, read back from the API server. Never edit this.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  annotations:
    backup: daily
    pv.kubernetes.io/bind-completed: "yes"
    pv.kubernetes.io/bound-by-controller: "yes"
    pvcsync.dev/managed-keys: '{"annotations":{"backup":"ClusterPVCSync/stored"},"labels":{"team":"ClusterPVCSync/stored","tier":"ClusterPVCSync/stored"}}'
    volume.beta.kubernetes.io/storage-provisioner: stand-in.pvcsync.dev
    volume.kubernetes.io/storage-provisioner: stand-in.pvcsync.dev
  creationTimestamp: "2026-12-30T01:47:51Z"
  finalizers:
  - kubernetes.io/pvc-protection
  labels:
    app: db
    team: payments
    tier: gold
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          .: {}
          f:pv.kubernetes.io/bind-completed: {}
          f:pv.kubernetes.io/bound-by-controller: {}
          f:volume.beta.kubernetes.io/storage-provisioner: {}
          f:volume.kubernetes.io/storage-provisioner: {}
        f:labels:
          .: {}
          f:app: {}
      f:spec:
        f:accessModes: {}
        f:resources:
          f:requests:
            .: {}
            f:storage: {}
        f:storageClassName: {}
        f:volumeMode: {}
        f:volumeName: {}
    manager: kube-controller-manager
    operation: Update
    time: "2026-12-30T01:47:51Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:accessModes: {}
        f:capacity:
          .: {}
          f:storage: {}
        f:phase: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-30T01:47:51Z"
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:backup: {}
          f:pvcsync.dev/managed-keys: {}
        f:labels:
          f:team: {}
          f:tier: {}
    manager: pvc-sync
    operation: Update
    time: "2026-12-30T01:47:51Z"
  name: data-db-0
  namespace: fleet
  resourceVersion: "612"
  uid: 1ab03dfe-390b-4deb-955d-8cc62f84797a
spec:
  accessModes:
  - ReadWriteOnce
  resources:
    requests:
      storage: 1Gi
  storageClassName: standard
  volumeMode: Filesystem
  volumeName: pv-1ab03dfe-390b-4deb-955d-8cc62f84797a
status:
  accessModes:
  - ReadWriteOnce
  capacity:
    storage: 1Gi
  phase: Bound
