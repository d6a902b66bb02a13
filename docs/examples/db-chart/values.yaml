replicas: 2
schedulerName: default-scheduler
persistence:
  size: 10Gi
