# Generated from manifests/chart by `make manifests`. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: slark-operator
  namespace: slark-operator
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slark-operator
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
rules:
  - apiGroups: [cost.slark.io]
    resources: [billingitems, costmodels]
    verbs: [get, list, watch]
  - apiGroups: [cost.slark.io]
    resources: [billingitems/status]
    verbs: [patch]
  - apiGroups: [cost.slark.io]
    resources: [contracts, budgets]
    verbs: [get, list, watch]
  - apiGroups: [cost.slark.io]
    resources: [costmodels/status, contracts/status, budgets/status, bills/status, invoices/status]
    verbs: [patch]
  - apiGroups: [cost.slark.io]
    resources: [bills, invoices]
    verbs: [get, list, watch, create, patch, delete]
  # A Budget's Events lie in its namespace.
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
  # To learn who asks for a report, and what they may see.
  - apiGroups: [authentication.k8s.io]
    resources: [tokenreviews]
    verbs: [create]
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
# Whoever may view a namespace may read its Bills and Budgets. CostModels hold every tenant's terms, so are left out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slark-operator-view-bills
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [cost.slark.io]
    resources: [bills, budgets]
    verbs: [get, list, watch]
---
# A namespace's admins may write its Budgets, which cover and block nothing else.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: slark-operator-write-budgets
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [cost.slark.io]
    resources: [budgets]
    verbs: [create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: slark-operator
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: slark-operator}
subjects:
  - {kind: ServiceAccount, name: slark-operator, namespace: slark-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slark-operator-own
  namespace: slark-operator
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
rules:
  - apiGroups: ["coordination.k8s.io"]
    resources: [leases]
    verbs: [get, create, update]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slark-operator-events
  namespace: default
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
rules:
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: slark-operator-rules
  namespace: kube-system
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
rules:
  - apiGroups: ["monitoring.coreos.com"]
    resources: [prometheusrules]
    verbs: [get, list, watch, create, patch, update, delete]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slark-operator-own
  namespace: slark-operator
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: slark-operator-own}
subjects:
  - {kind: ServiceAccount, name: slark-operator, namespace: slark-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slark-operator-events
  namespace: default
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: slark-operator-events}
subjects:
  - {kind: ServiceAccount, name: slark-operator, namespace: slark-operator}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: slark-operator-rules
  namespace: kube-system
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: slark-operator-rules}
subjects:
  - {kind: ServiceAccount, name: slark-operator, namespace: slark-operator}
---
apiVersion: v1
kind: Service
metadata:
  name: slark-operator
  namespace: slark-operator
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
spec:
  selector:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
  ports:
    - {name: http, port: 8080, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: slark-operator
  namespace: slark-operator
  labels:
    app.kubernetes.io/name: slark-operator
    app.kubernetes.io/instance: slark-operator
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: slark-operator
      app.kubernetes.io/instance: slark-operator
  template:
    metadata:
      labels:
        app.kubernetes.io/name: slark-operator
        app.kubernetes.io/instance: slark-operator
    spec:
      serviceAccountName: slark-operator
      # The Service's variables would begin with SLARK_OPERATOR_, as those of the flags do.
      enableServiceLinks: false
      securityContext:
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: operator
          image: slark-operator:0.1.0
          imagePullPolicy: IfNotPresent
          args:
            - run
            - "--listen=:8080"
            - "--leader-elect"
            - "--namespace=slark-operator"
            - "--slark=false"
          env:
            # A variable, so that `slark-operator report` finds the ledger under `kubectl exec`.
            - name: SLARK_OPERATOR_LEDGER
              value: /var/lib/slark-operator/ledger.db
          ports:
            - {name: http, containerPort: 8080}
          startupProbe:
            # Migrating a large ledger comes before the first answer.
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: http, scheme: HTTP}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http, scheme: HTTP}
            timeoutSeconds: 5
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: 50m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: ledger, mountPath: /var/lib/slark-operator}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: ledger
          persistentVolumeClaim:
            claimName: slark-operator-ledger
