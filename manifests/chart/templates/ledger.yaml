{{- if and (include "slark.sqlite" .) (not .Values.ledger.volume.existingClaim) -}}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ .Release.Name }}-ledger
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "slark.labels" . | nindent 4 }}
  annotations:
    {{- include "slark.keep" . | nindent 4 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with .Values.ledger.volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ .Values.ledger.volume.size }}
{{- end }}
