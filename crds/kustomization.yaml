apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - billingitems.yaml
  - bills.yaml
  - budgets.yaml
  - contracts.yaml
  - costmodels.yaml
  - invoices.yaml
