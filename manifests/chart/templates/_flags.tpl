{{/* The flags, one a line. Those at their defaults are left out, so that `kubectl set env` can set them. */}}
{{- define "slark.flags" -}}
--listen=:8080
--leader-elect
--namespace={{ .Release.Namespace }}
{{- if .Values.tls.secret }}
--tls-cert-file=/etc/tls/tls.crt
--tls-key-file=/etc/tls/tls.key
{{- end }}
{{- with include "slark.socket" . }}
--proxy-socket={{ . }}
{{- end }}
{{- if ne .Values.clusterName "local" }}
--cluster-name={{ .Values.clusterName }}
{{- end }}
{{- if lt (len (uniq .Values.roles)) 3 }}
--roles={{ join "," .Values.roles }}
{{- end }}
{{- with .Values.ledger.keepLines }}
--keep-lines={{ . }}
{{- end }}
{{- if .Values.budgets.enforce }}
--enforce-budgets
{{- end }}

{{- if ne .Values.rules.namespace "kube-system" }}
--rule-namespace={{ .Values.rules.namespace }}
{{- end }}
{{- with .Values.rules.labels }}
{{- $pairs := list }}
{{- range $key, $value := . }}{{ $pairs = append $pairs (printf "%s=%s" $key $value) }}{{ end }}
--rule-labels={{ join "," $pairs }}
{{- end }}

{{- with .Values.slark }}
{{- if not .enabled }}
--slark=false
{{- end }}
{{- if ne .collectionNamespace "cpaas-system" }}
--collection-namespace={{ .collectionNamespace }}
{{- end }}
{{- if ne .displayNamespace "kube-public" }}
--display-namespace={{ .displayNamespace }}
{{- end }}
{{- end }}

{{- with .Values.prometheus }}
{{- if .url }}
--prometheus-url={{ .url }}
{{- end }}
{{- if .selector }}
--prometheus-selector={{ .selector | replace "\n" " " }}
{{- end }}
{{- range $name, $value := .headers }}
--prometheus-header={{ $name }}={{ $value }}
{{- end }}
{{- if .tokenSecret }}
--prometheus-token-file=/etc/prometheus/token
{{- end }}
{{- if .basicAuthSecret }}
--prometheus-password-file=/etc/prometheus/password
{{- end }}
{{- if .caSecret }}
--prometheus-ca-file=/etc/prometheus/ca.crt
{{- end }}
{{- if .clientCertificateSecret }}
--prometheus-cert-file=/etc/prometheus/tls.crt
--prometheus-key-file=/etc/prometheus/tls.key
{{- end }}
{{- end }}
{{- end }}
