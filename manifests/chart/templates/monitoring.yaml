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
    - path: /metrics
      {{- include "slark.endpoint" . | nindent 6 }}
    {{- with .Values.serviceMonitor.costs }}
    {{- if .enabled }}
    - path: /api/v1/metrics
      {{- include "slark.endpoint" $ | nindent 6 }}
      interval: 1m
      scrapeTimeout: 50s
      authorization:
        credentials: {name: {{ .tokenSecret | default (print $.Release.Name "-costs") | quote }}, key: token}
      honorLabels: true
      relabelings:
        # Every replica gives the same figures. With one address and the same labels, they are one target.
        - {action: replace, targetLabel: __address__, replacement: "{{ include "slark.host" $ }}:8080"}
        # The operator's namespace would pass for that of a charge which has none.
        - {action: labeldrop, regex: namespace|pod|container}
        - {action: replace, targetLabel: job, replacement: slark-costs}
    {{- end }}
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
  {{- $groups := (.Files.Get "alerts.yaml" | fromYaml).groups }}
  {{- if .Values.serviceMonitor.costs.enabled }}
  {{- $groups = concat $groups (.Files.Get "cost-alerts.yaml" | fromYaml).groups }}
  {{- end }}
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- if .Values.grafanaDashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-grafana-dashboard
  namespace: {{ .Values.grafanaDashboard.namespace | default .Release.Namespace }}
  labels:
    {{- include "slark.labels" . | nindent 4 }}
    {{- with .Values.grafanaDashboard.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  slark-costs.json: |
    {{- .Files.Get "grafana-dashboard.json" | trim | nindent 4 }}
{{- end }}
