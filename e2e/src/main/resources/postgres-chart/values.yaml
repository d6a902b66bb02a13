replicas: 2
image: postgres:test
podManagementPolicy: Parallel
podLabels: {}
persistence:
  size: 1Gi
  annotations: {}
