apiVersion: v1
kind: Service
metadata:
  {{- include "slark.metadata" . | nindent 2 }}
spec:
  selector:
    {{- include "slark.labels" . | nindent 4 }}
  ports:
    - {name: {{ include "slark.scheme" . }}, port: 8080, targetPort: {{ include "slark.scheme" . }}}
    {{- if .Values.signIn.enabled }}
    - {name: sign-in, port: 4180, targetPort: sign-in, appProtocol: {{ include "slark.scheme" . }}}
    {{- end }}
