# Merge this into Argo CD's settings: kubectl -n argocd patch configmap argocd-cm --patch-file health.yaml
data:
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackCluster: &health |
    local status = obj.status or {}
    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local function holds(name)
      return conditions[name] ~= nil and conditions[name].status == "True"
    end

    if holds("Paused") then
      return { status = "Suspended", message = "Paused" }
    end
    if conditions.Ready == nil or status.observedGeneration ~= obj.metadata.generation then
      return { status = "Progressing", message = "Waiting for the controller" }
    end
    local health = "Progressing"
    if holds("Ready") then
      health = "Healthy"
    elseif holds("Stalled") then
      health = "Degraded"
    end
    return { status = health, message = conditions.Ready.message }
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackMachine: *health
  resource.customizations.health.infrastructure.cluster.x-k8s.io_OpenStackFloatingIPPool: *health
