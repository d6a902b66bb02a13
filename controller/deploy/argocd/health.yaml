# Tells Argo CD the health of a PVCSync, a ClusterPVCSync, a PVCMove and a closed disruption budget.
# Use it as a Kustomize patch, or run:
#   kubectl -n argocd patch configmap argocd-cm --patch-file controller/deploy/argocd/health.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.pvcsync.dev_PVCSync: &health |
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for pvc-sync to see this generation."}
    end

    local conditions = {Ready = {}, Stalled = {}, VolumesReady = {}}
    for _, condition in ipairs(obj.status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local ready, stalled, volumes = conditions.Ready, conditions.Stalled, conditions.VolumesReady

    if stalled.status == "True" then
      return {status = "Degraded", message = stalled.message}
    elseif volumes.reason == "VolumeChangeFailed" then
      return {status = "Degraded", message = volumes.message}
    elseif ready.reason == "Disabled" then
      return {status = "Suspended", message = ready.message}
    elseif ready.status ~= "True" then
      return {status = "Progressing", message = ready.message}
    elseif volumes.status == "False" then
      return {status = "Progressing", message = volumes.message}
    end
    return {status = "Healthy", message = ready.message}
  resource.customizations.health.pvcsync.dev_ClusterPVCSync: *health
  resource.customizations.health.pvcsync.dev_PVCMove: *health
  # Kubernetes reports a budget that pvc-sync keeps closed as failed, which Argo CD's own check calls Degraded.
  resource.customizations.health.policy_PodDisruptionBudget: |
    local health = {status = "Progressing", message = "Waiting for Kubernetes to count the pods."}
    for _, condition in ipairs((obj.status or {}).conditions or {}) do
      if condition.reason == "Recreating" or condition.reason == "Recreated" then
        return {status = "Progressing", message = condition.message}
      elseif condition.type == "DisruptionAllowed" then
        local failed = condition.status == "False" and condition.reason ~= "InsufficientPods"
        health = {status = failed and "Degraded" or "Healthy", message = condition.reason}
      end
    end
    return health
