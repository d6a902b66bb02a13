replicas: 2
image: postgres:test
podManagementPolicy: Parallel
podLabels: {}
selectorLabels: {}
serviceName: "" # The release's name, if empty.
persistence:
  enabled: true # Otherwise the data is in an emptyDir.
  name: data
  size: 1Gi
  storageClass: "" # The default class, if empty.
  annotations: {}
logs: false # A second claim template
onDelete: false
restricted: false # Meets the Pod Security level of that name.
