# Generated from manifests/chart by `make manifests`. Do not edit.
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: slark-operator-ledger
  namespace: slark-operator
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Delete=false,Prune=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
