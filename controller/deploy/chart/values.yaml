# controller/deploy/publish fills in the registry and the digest of the chart that it pushes.
image:
  registry: ""
  repository: pvc-sync
  tag: "" # The chart's appVersion, if empty.
  digest: "" # sha256:...; wins over the tag.
  pullPolicy: IfNotPresent
imagePullSecrets: [] # For example: [{name: my-registry}]

nameOverride: ""
fullnameOverride: ""

# One replica works. The others answer the webhook and stand by.
replicas: 2

# The namespaces to watch, with a Role in each. Empty means all of them.
namespaces: []

# Where all are watched, those to leave alone. No webhook is called there, and the guard refuses pvc-sync's writes.
excludeNamespaces: [kube-system]

workers: 4
maxHeld: 4 # StatefulSets in mid-recreation at once. One namespace may have half of them.
logFormat: json # or text

druid:
  enabled: true # Follow Druid resources, where their CRD is installed.

# The admission policy that protects a StatefulSet while it is being recreated.
guard:
  enabled: true
  exemptUsers: [] # More users who may override it and write records.

# Lets pvc-sync give pods and revisions the labels that a new selector needs. The guard must be on,
# and limits that to the labels of those that have no controller.
relabelPods: false

# Lets a PVCMove move claims to other volumes. That takes the rights to evict pods, to delete and create
# claims, and to patch PersistentVolumes. The guard must be on, and bounds them.
moveVolumes: false

# Whether there is a Job that lets work finish before an uninstall: true or false. Unset, there is one
# only under `helm install` and `helm upgrade`, so set it for Argo CD, Flux and helm-diff.
uninstallHook: null

# Defers edits of fixed fields on StatefulSets and namespaces labelled pvcsync.dev/enabled=true.
webhook:
  enabled: auto # true, false, or auto: unless `namespaces` is set, since it needs a ClusterRole.
  port: 9443 # The control plane must reach this port of the pods. A private GKE cluster allows 10250.
  timeoutSeconds: 5
  # Gives a new claim what a PVCSync or a deferred edit asks, before a provisioner reads it. This one
  # is called in every watched namespace, and is skipped if it does not answer in time.
  claims:
    enabled: true
    timeoutSeconds: 2
  # A Secret with tls.crt and tls.key to mount. If empty, the controller makes and rotates its own.
  certSecret: ""
  caBundle: "" # With certSecret: the CA in base64, unless something injects it.
  annotations: {} # On the webhook configuration, such as cert-manager.io/inject-ca-from.

rbac:
  # Adds PVCSync to the standard view and edit roles.
  aggregate: auto # true, false, or auto: unless `namespaces` is set, since it needs ClusterRoles.
  # With `namespaces` and no webhook, adds the one ClusterRole that lists PersistentVolumes. Without
  # it claims still grow, but templates keep their size, since a restored volume could be missed.
  readVolumes: false

serviceAccount:
  annotations: {}

# For a control plane that cannot reach pods, as on EKS with another CNI than Amazon's. Each replica
# then needs a node of its own, on which httpPort and webhook.port are free.
hostNetwork: false
bindAddress: "" # The address that both ports listen on. Empty means all of the pod's.
httpPort: 8080 # /healthz, /readyz and /metrics

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

# docs/performance.md has the figures behind these. The JVM sizes its heap from the limit.
resources:
  requests:
    cpu: 50m
    memory: 192Mi
  limits:
    memory: 384Mi

podDisruptionBudget:
  enabled: true

podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
nodeSelector: {}
tolerations: []
affinity: {} # If empty, replicas prefer different nodes.
priorityClassName: ""
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
