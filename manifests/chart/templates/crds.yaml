{{- /* Templates, because Helm never upgrades what is in a chart's crds folder. */}}
{{- if .Values.crds.install }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- if ne (base $path) "kustomization.yaml" }}
{{- $_ := merge $crd.metadata (dict "annotations" (include "slark.keep" $ | fromYaml)) }}
---
{{ toYaml $crd }}
{{- end }}
{{- end }}
{{- end }}
