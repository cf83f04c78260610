# The operator from the kustomize files, then your items and prices. Replace the repository, the image and the URL.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: slark-operator
  namespace: flux-system
spec:
  interval: 10m
  url: https://git.example/slark-operator.git
  ref: {branch: main}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: slark-operator
  namespace: flux-system
spec:
  interval: 10m
  sourceRef: {kind: GitRepository, name: slark-operator}
  path: ./manifests
  prune: true
  wait: true
  images:
    - {name: slark-operator, newName: registry.example/slark-operator}
  patches:
    - target: {kind: Deployment, name: slark-operator}
      # release is that of kube-prometheus-stack. On Alauda's platform, leave the first out.
      patch: |
        - op: add
          path: /spec/template/spec/containers/0/args/-
          value: --rule-labels=release=kube-prometheus-stack
        - op: add
          path: /spec/template/spec/containers/0/args/-
          value: --prometheus-url=http://prometheus-operated.monitoring:9090
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: billing
  namespace: flux-system
spec:
  interval: 10m
  dependsOn: [{name: slark-operator}]
  sourceRef: {kind: GitRepository, name: slark-operator}
  path: ./billing # a folder of yours, with BillingItems and CostModels
  prune: true
  wait: true # for their Ready conditions
