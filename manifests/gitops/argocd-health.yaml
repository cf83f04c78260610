# Health checks for every kind of slark-operator:
#   kubectl -n argocd patch configmap argocd-cm --patch-file manifests/gitops/argocd-health.yaml
# Argo CD runs them without Lua's string library.
data:
  resource.customizations.health.cost.slark.io_BillingItem: &conditions |
    -- A condition that is False is Degraded, and one that is Unknown is Progressing, but for these.
    local exceptions = {
      SlarkReloaded = {RestartPending = "Progressing", Restarting = "Progressing", EvictionRefused = "Progressing"},
      -- A store that lists no rules may never tell.
      RulesLoaded = {RulesUnlisted = "Healthy"},
      Invoicing = {MonthNotOver = "Healthy", HoursUnfinished = "Progressing", CorrectionPending = "Progressing"},
      -- A Budget that is spent does its job.
      WithinBudget = {Exhausted = "Healthy"},
      Blocking = {NotNeeded = "Healthy"},
    }
    local usual = {False = "Degraded", Unknown = "Progressing"}
    local rank = {Healthy = 1, Progressing = 2, Degraded = 3}
    local waiting = {status = "Progressing", message = "Waiting for slark-operator"}

    local status, generation = obj.status or {}, obj.metadata.generation or 0
    if (status.observedGeneration or -1) < generation then
      return waiting
    end
    local ready, worst = waiting, nil
    for _, condition in ipairs(status.conditions or {}) do
      local health = nil
      if (condition.observedGeneration or generation) < generation then
        health = waiting
      elseif usual[condition.status] then
        health = {
          status = (exceptions[condition.type] or {})[condition.reason or ""] or usual[condition.status],
          message = condition.type .. ": " .. (condition.message or condition.reason or condition.status),
        }
      end
      -- Where Ready fails, it has the cause of the others.
      if condition.type == "Ready" then
        ready = health or {status = "Healthy", message = condition.message}
      elseif health and (not worst or rank[health.status] > rank[worst.status]) then
        worst = health
      end
    end
    if worst and (ready.status == "Healthy" or rank[worst.status] > rank[ready.status]) then
      return worst
    end
    return ready
  resource.customizations.health.cost.slark.io_CostModel: *conditions
  resource.customizations.health.cost.slark.io_Contract: *conditions
  resource.customizations.health.cost.slark.io_Budget: *conditions
  # The operator makes these two, and they have no conditions.
  resource.customizations.health.cost.slark.io_Bill: &phase |
    if not (obj.status and obj.status.phase) then
      return {status = "Progressing", message = "Waiting for slark-operator"}
    end
    return {status = "Healthy", message = obj.status.phase}
  resource.customizations.health.cost.slark.io_Invoice: *phase
