# The operator from its chart. Replace the repository, the image and the URL with yours.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: slark-operator
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example/slark-operator.git
    targetRevision: main
    path: manifests/chart
    helm:
      valuesObject:
        image: {repository: registry.example/slark-operator}
        rules: {labels: {release: kube-prometheus-stack}} # the stack's Helm release; leave out on Alauda's platform
        prometheus: {url: "http://prometheus-operated.monitoring:9090"}
  destination: {name: in-cluster, namespace: slark-operator}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
    managedNamespaceMetadata:
      labels: {pod-security.kubernetes.io/enforce: restricted}
