{{- define "slark.labels" -}}
app.kubernetes.io/name: slark-operator
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "slark.metadata" -}}
name: {{ .Release.Name }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "slark.labels" . | nindent 2 }}
{{- end }}

{{/* From (list VALUE ENTRIES NAMES): fails if an entry has one of the chart's names, or that of another entry. */}}
{{- define "slark.refuseTaken" }}
{{- $taken := splitList " " (index . 2) }}
{{- range index . 1 }}
{{- if has .name $taken }}
{{- fail (printf "%s: the name %s is taken; choose another" (first $) .name) }}
{{- end }}
{{- $taken = append $taken .name }}
{{- end }}
{{- end }}

{{/* Annotations for what must outlive an uninstall by Helm, Argo CD or Flux. */}}
{{- define "slark.keep" -}}
helm.sh/resource-policy: keep
argocd.argoproj.io/sync-options: Delete=false,Prune=false
kustomize.toolkit.fluxcd.io/prune: disabled
{{- end }}

{{/* Not empty if the ledger is a file on a volume. */}}
{{- define "slark.sqlite" -}}
{{- if and (has "billing" .Values.roles) (not .Values.ledger.postgresql.secret) }}true{{ end }}
{{- end }}

{{/* What the one port speaks, which is also its name. */}}
{{- define "slark.scheme" -}}
{{- if .Values.tls.secret }}https{{ else }}http{{ end }}
{{- end }}

{{/* The Service's name in the cluster's DNS. */}}
{{- define "slark.host" -}}
{{ .Release.Name }}.{{ .Release.Namespace }}.svc
{{- end }}

{{/* How a ServiceMonitor reaches the port. */}}
{{- define "slark.endpoint" -}}
port: {{ include "slark.scheme" . }}
scheme: {{ include "slark.scheme" . }}
{{- if .Values.tls.secret }}
{{- /* Prometheus dials the pod's address, which no certificate names. */}}
{{- $ca := dict "secret" (dict "name" .Values.tls.secret "key" "ca.crt") }}
tlsConfig:
  {{- .Values.serviceMonitor.tlsConfig | default (dict "serverName" (include "slark.host" .) "ca" $ca) | toYaml | nindent 2 }}
{{- end }}
{{- end }}

{{/*
A Role and its binding, from (list ROOT PURPOSE NAMESPACE RULES), where a rule is (list GROUP RESOURCE VERBS).
Each also allows Events in its namespace.
*/}}
{{- define "slark.grant" }}
{{- $root := index . 0 }}
{{- $name := printf "%s-%s" $root.Release.Name (index . 1) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ index . 2 }}
  labels:
    {{- include "slark.labels" $root | nindent 4 }}
rules:
  {{- range index . 3 }}
  - apiGroups: [{{ index . 0 | quote }}]
    resources: [{{ index . 1 }}]
    verbs: [{{ index . 2 }}]
  {{- end }}
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
  namespace: {{ index . 2 }}
  labels:
    {{- include "slark.labels" $root | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $root.Release.Name }}, namespace: {{ $root.Release.Namespace }}}
{{- end }}
