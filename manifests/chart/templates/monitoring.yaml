{{- if .Values.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "slark.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "slark.labels" . | nindent 6 }}
  endpoints:
    - port: {{ include "slark.scheme" . }}
      scheme: {{ include "slark.scheme" . }}
      path: /metrics
      {{- if .Values.tls.secret }}
      {{- /* Prometheus dials the pod's address, which no certificate names. */}}
      {{- $name := printf "%s.%s.svc" .Release.Name .Release.Namespace }}
      {{- $ca := dict "secret" (dict "name" .Values.tls.secret "key" "ca.crt") }}
      tlsConfig:
        {{- .Values.serviceMonitor.tlsConfig | default (dict "serverName" $name "ca" $ca) | toYaml | nindent 8 }}
      {{- end }}
{{- end }}
{{- if .Values.alerts.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "slark.metadata" . | nindent 2 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- .Files.Get "alerts.yaml" | trim | nindent 2 }}
{{- end }}
