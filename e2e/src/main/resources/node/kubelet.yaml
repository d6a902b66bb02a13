apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
address: ${NODE}
clusterDNS: ["${NODE}"]
clusterDomain: cluster.local
resolvConf: ""
volumePluginDir: ${FOLDER}/volume-plugins

# Only the node's own network namespace can reach it.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}

# It may change no cgroup and no kernel setting.
featureGates: {KubeletInUserNamespace: true}
cgroupsPerQOS: false
enforceNodeAllocatable: []
oomScoreAdj: 0
makeIPTablesUtilChains: false
failSwapOn: false

# The machine's disk is not the node's, and no image can be pulled again.
localStorageCapacityIsolation: false
evictionHard: {memory.available: 10Mi}
imageGCHighThresholdPercent: 100
