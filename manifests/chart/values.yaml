image:
  # `make image` builds it. Push it to your registry and name it here.
  repository: slark-operator
  tag: "" # default: the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: [] # names

# What CostModels and the ledger call this cluster.
clusterName: local
# The account gets only the permissions that these roles need.
roles: [agent, server, billing]

prometheus:
  # All that comes before /api/v1. Without it, only clusters that have a prometheus in a CostModel are billed.
  url: ""
  # Where it holds several clusters' series, the matchers that pick this one's: cluster="east"
  selector: ""
  headers: {}
  # The names of Secrets in the release's namespace. They are mounted, so they can rotate.
  tokenSecret: "" # key: token
  basicAuthSecret: "" # keys: username, password
  caSecret: "" # key: ca.crt
  clientCertificateSecret: "" # keys: tls.crt, tls.key

# The PrometheusRules that BillingItems generate.
rules:
  namespace: kube-system
  # What Prometheus selects rules by. Default: {prometheus: kube-prometheus}. For kube-prometheus-stack: {release: NAME}
  labels: {}
  # Let the operator list Prometheus objects, so that an item whose rules are not loaded names the labels to set.
  readSelectors: false

slark:
  enabled: true
  collectionNamespace: cpaas-system
  displayNamespace: kube-public

budgets:
  # Let a spent Budget refuse new pods, through a ResourceQuota named slark-budget.
  enforce: false

ledger:
  # Drop the lines of final hours that are older, such as 90d. Totals and invoices stay. Default: keep them for ever.
  # It cannot be undone. Give whole hours, days or weeks (h, d, w).
  keepLines: ""
  # An SQLite file on a volume, which outlives the release. A network file system will not do.
  volume:
    size: 10Gi
    storageClassName: "" # default: the cluster's
    existingClaim: ""
  # With the name of a Secret that holds a postgresql:// URL, there is no volume.
  postgresql:
    secret: ""
    key: url
    caSecret: "" # key: ca.crt. The server is then verified against it, unless the URL has an sslmode

# The one port serves the dashboard, reports, probes and metrics. Reports carry their readers' tokens.
tls:
  secret: "" # keys: tls.crt, tls.key. With it, the port speaks HTTPS only

# oauth2-proxy beside the operator, on the Service's port 4180: see docs/sign-in.md.
signIn:
  enabled: false
  # socket: the proxy names the user and groups, and RBAC knows them as sso:NAME.
  # token: it passes the ID token on, for an API server that trusts the same issuer and client.
  mode: socket
  url: "" # what people open: https://costs.example
  issuer: ""
  clientID: ""
  secret: "" # keys: client-secret, cookie-secret
  caSecret: "" # key: ca.crt, to verify the issuer against; default: the public authorities
  scopes: [openid, email, profile]
  userClaim: email
  groupsClaim: groups
  image:
    repository: quay.io/oauth2-proxy/oauth2-proxy
    tag: v7.15.3
  resources:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {memory: 256Mi}
  extraArgs: [] # more flags of oauth2-proxy, such as --allowed-group=staff

# More than one needs PostgreSQL. One leads, and the others stand by.
replicas: 1

# More flags of `slark-operator run`, such as --log-format=json.
extraArgs: []

# Added to the pod as they are, such as a proxy that signs requests to a cloud's Prometheus: see docs/prometheus.md.
extraContainers: []
extraVolumes: []
extraVolumeMounts: [] # of the operator's own container

# The CRDs are upgraded with the release and outlive it. Turn this off where something else manages them.
crds:
  install: true

# Both need prometheus-operator's CRDs, and the labels that your Prometheus selects them by.
serviceMonitor:
  enabled: false
  labels: {}
  tlsConfig: {} # with tls.secret; default: trust its ca.crt, and expect the name RELEASE.NAMESPACE.svc
  # Also scrapes costs and Budgets, and adds their alerts. Whoever may query that Prometheus then sees every tenant's.
  costs:
    enabled: false
    tokenSecret: "" # key: token; default: that of a new account, which may read all charges and nothing else
alerts:
  enabled: false
  labels: {}

# A ConfigMap for Grafana's sidecar to find. It shows what serviceMonitor.costs scrapes.
grafanaDashboard:
  enabled: false
  namespace: "" # default: the release's
  labels: {grafana_dashboard: "1"}

# The limit holds the 8 hours that one cluster may have under way, at 384 MiB each: see Memory in docs/limits.md.
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 4Gi}

# Set the three ids to null where the platform assigns them, as OpenShift does.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}

# These two give the pod an identity in a cloud.
serviceAccountAnnotations: {}
podLabels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
