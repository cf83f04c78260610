{{- $agent := has "agent" .Values.roles }}
{{- $billing := has "billing" .Values.roles }}
{{- $server := has "server" .Values.roles -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "slark.metadata" . | nindent 2 }}
  {{- with .Values.serviceAccountAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "slark.labels" . | nindent 4 }}
rules:
  - apiGroups: [cost.slark.io]
    resources: [billingitems, costmodels]
    verbs: [get, list, watch]
  - apiGroups: [cost.slark.io]
    resources: [billingitems/status]
    verbs: [patch]
  {{- if $billing }}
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
  {{- if .Values.budgets.enforce }}
  - apiGroups: [""]
    resources: [resourcequotas]
    resourceNames: [slark-budget]
    verbs: [list, watch, create, patch, delete]
  {{- end }}
  {{- end }}
  {{- if .Values.rules.readSelectors }}
  - apiGroups: [monitoring.coreos.com]
    resources: [prometheuses]
    verbs: [list]
  {{- end }}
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
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ .Release.Name }}
  labels:
    {{- include "slark.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ .Release.Name }}}
subjects:
  - {kind: ServiceAccount, name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
---
# Whoever may view a namespace may read its Bills and Budgets. CostModels hold every tenant's terms, so are left out.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Name }}-view-bills
  labels:
    {{- include "slark.labels" . | nindent 4 }}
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
  name: {{ .Release.Name }}-write-budgets
  labels:
    {{- include "slark.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [cost.slark.io]
    resources: [budgets]
    verbs: [create, update, patch, delete, deletecollection]
{{- /* Every role reads all generated objects, to agree on conflicts, and writes only its own. */}}
{{- $read := "get, list, watch" }}
{{- $write := "get, list, watch, create, patch, update, delete" }}

{{- $own := list (list "coordination.k8s.io" "leases" "get, create, update") }}
{{- if $billing }}
{{- $own = append $own (list "" "secrets" "get") }}
{{- end }}
{{- /* How far a restart of slark has come. */}}
{{- if and .Values.slark.enabled (or $agent $server) }}
{{- $own = append $own (list "" "configmaps" "get, list, watch, create, update") }}
{{- end }}
{{- include "slark.grant" (list . "own" .Release.Namespace $own) }}

{{- /* Events about cluster-scoped objects go to the default namespace. */}}
{{- include "slark.grant" (list . "events" "default" list) }}

{{- $rules := list (list "monitoring.coreos.com" "prometheusrules" (ternary $write $read $agent)) }}
{{- include "slark.grant" (list . "rules" .Values.rules.namespace $rules) }}

{{- if .Values.slark.enabled }}
{{- $collection := list (list "" "configmaps" (ternary $write $read $agent)) }}
{{- if or $agent $server }}
{{- $collection = concat $collection (list (list "" "pods" "list, watch") (list "" "pods/eviction" "create")) }}
{{- end }}
{{- include "slark.grant" (list . "collection" .Values.slark.collectionNamespace $collection) }}

{{- $display := list (list "" "configmaps" (ternary $write $read $server)) }}
{{- include "slark.grant" (list . "display" .Values.slark.displayNamespace $display) }}
{{- end }}
