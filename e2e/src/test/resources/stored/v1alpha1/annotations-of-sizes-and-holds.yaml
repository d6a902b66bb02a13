# More annotations as they are stored, beside those in annotations.yaml. Never edit this.
held:
  pvcsync.dev/barrier: '2'
request:
  pvcsync.dev/requested-templates: '{"data":{"annotations":{"a":"b"},"storage":"3Gi","volumeAttributesClassName":""}}'
statefulSet:
  pvcsync.dev/managed-spec: '{"data":{"by":"PVCSync/db","from":"1Gi","storage":"9Gi"}}'
claim:
  pvcsync.dev/managed-spec: '{"by":"PVCSync/db","from":"1Gi","storage":"9Gi"}'
record:
  pvcsync.dev/witness: 00000000-0000-0000-0000-000000000000
  pvcsync.dev/contested: some-operator
