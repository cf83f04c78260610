{{- /* The account with which Prometheus reads /api/v1/metrics. */}}
{{- if .Values.serviceMonitor.costs.enabled }}
{{- if not .Values.serviceMonitor.enabled }}
{{- fail "serviceMonitor.costs.enabled needs serviceMonitor.enabled" }}
{{- end }}
{{- if not (or (has "billing" .Values.roles) .Values.ledger.postgresql.secret) }}
{{- fail "serviceMonitor.costs.enabled needs a ledger: add the role billing, or set ledger.postgresql.secret" }}
{{- end }}
{{- if not .Values.serviceMonitor.costs.tokenSecret }}
{{- $name := print .Release.Name "-costs" }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "slark.labels" . | nindent 4 }}
automountServiceAccountToken: false
---
# Kubernetes fills in the token.
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "slark.labels" . | nindent 4 }}
  annotations:
    kubernetes.io/service-account.name: {{ $name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels:
    {{- include "slark.labels" . | nindent 4 }}
rules:
  - apiGroups: [cost.slark.io]
    resources: [charges]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "slark.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }}}
{{- end }}
{{- end }}
