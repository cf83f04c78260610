# What outlives the operator: the CRDs, the ledger's volume and its namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../crds
  - namespace.yaml
  - ledger.yaml
commonAnnotations:
  argocd.argoproj.io/sync-options: Delete=false,Prune=false
  kustomize.toolkit.fluxcd.io/prune: disabled
