# Health checks for BillingItems, CostModels, Contracts and Budgets:
#   kubectl -n argocd patch configmap argocd-cm --patch-file manifests/gitops/argocd-health.yaml
data:
  resource.customizations.health.cost.slark.io_BillingItem: &check |
    local status = obj.status or {}
    local waiting = {status = "Progressing", message = "Waiting for slark-operator"}
    if (status.observedGeneration or -1) < obj.metadata.generation then
      return waiting
    end
    local health = waiting
    for _, condition in ipairs(status.conditions or {}) do
      if (condition.type == "Ready" or condition.type == "Billing") and condition.status == "False" then
        return {status = "Degraded", message = condition.message}
      end
      if condition.type == "Ready" and condition.status == "True" then
        health = {status = "Healthy", message = condition.message}
      end
    end
    return health
  resource.customizations.health.cost.slark.io_CostModel: *check
  resource.customizations.health.cost.slark.io_Contract: *check
  resource.customizations.health.cost.slark.io_Budget: *check
