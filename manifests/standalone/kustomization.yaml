# Installs the operator on a cluster without slark. To uninstall: kubectl delete -f manifests/standalone/operator.yaml
# `kubectl delete -k` would also delete what is in ../kept/, and the ledger and every CostModel with it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kept
  - operator.yaml
