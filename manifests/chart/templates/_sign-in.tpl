{{/* Not empty if oauth2-proxy names the caller to the operator on a socket. */}}
{{- define "slark.socket" -}}
{{- if and .Values.signIn.enabled (eq .Values.signIn.mode "socket") }}/run/sign-in/socket{{ end }}
{{- end }}

{{/* The flags of oauth2-proxy, one a line. */}}
{{- define "slark.signInFlags" -}}
{{- $signIn := .Values.signIn }}
{{- range $value, $meaning := dict
  "url" "the address that people open, such as https://costs.example"
  "issuer" "the URL of your OpenID Connect issuer"
  "clientID" "the name under which the issuer knows this dashboard"
  "secret" "the name of a Secret with the keys client-secret and cookie-secret" }}
{{- if not (index $signIn $value) }}
{{- fail (printf "signIn.enabled needs signIn.%s: %s" $value $meaning) }}
{{- end }}
{{- end }}
{{- if not (regexMatch "^https://[^/?#\\s]+/?$" $signIn.url) }}
{{- fail "signIn.url must be https://HOST with no path, because the session's cookie is for that whole host and HTTPS only" }}
{{- end }}
{{- if not (hasPrefix "https://" $signIn.issuer) }}
{{- fail "signIn.issuer must begin with https://" }}
{{- end -}}
--provider=oidc
--oidc-issuer-url={{ $signIn.issuer }}
--client-id={{ $signIn.clientID }}
--scope={{ join " " $signIn.scopes }}
--oidc-email-claim={{ $signIn.userClaim }}
--oidc-groups-claim={{ $signIn.groupsClaim }}
--code-challenge-method=S256
--redirect-url={{ trimSuffix "/" $signIn.url }}/oauth2/callback
{{- if $signIn.caSecret }}
--provider-ca-file=/etc/issuer/ca.crt
{{- end }}
{{- /* Anyone whom the issuer knows may sign in. RBAC says what they see. */}}
--email-domain=*
--cookie-name=__Host-slark
--cookie-samesite=lax
--cookie-expire=12h
--cookie-refresh=1m
--api-route=^/api/
--silence-ping-logging=true
{{- /* The operator may sum for long before a report's first byte. */}}
--upstream-timeout=5m
--pass-basic-auth=false
{{- if include "slark.socket" . }}
--upstream=unix://{{ include "slark.socket" . }}
--pass-user-headers=true
--prefer-email-to-user=true
{{- else }}
--upstream={{ include "slark.scheme" . }}://127.0.0.1:8080
--pass-user-headers=false
--pass-authorization-header=true
{{- if .Values.tls.secret }}
{{- /* No certificate names the pod's own loopback address. */}}
--ssl-upstream-insecure-skip-verify=true
{{- end }}
{{- end }}
{{- if .Values.tls.secret }}
--http-address=
--https-address=:4180
--tls-cert-file=/etc/tls/tls.crt
--tls-key-file=/etc/tls/tls.key
{{- else }}
--http-address=:4180
{{- end }}
{{- end }}

{{- define "slark.signInContainer" -}}
{{- $signIn := .Values.signIn }}
{{- $scheme := include "slark.scheme" . | upper -}}
name: sign-in
image: {{ $signIn.image.repository }}:{{ $signIn.image.tag }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
args:
  {{- range concat (include "slark.signInFlags" . | splitList "\n") $signIn.extraArgs }}
  - {{ quote . }}
  {{- end }}
env:
  - name: OAUTH2_PROXY_CLIENT_SECRET
    valueFrom:
      secretKeyRef: {name: {{ quote $signIn.secret }}, key: client-secret}
  - name: OAUTH2_PROXY_COOKIE_SECRET
    valueFrom:
      secretKeyRef: {name: {{ quote $signIn.secret }}, key: cookie-secret}
ports:
  - {name: sign-in, containerPort: 4180}
livenessProbe:
  httpGet: {path: /ping, port: sign-in, scheme: {{ $scheme }}}
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /ready, port: sign-in, scheme: {{ $scheme }}}
  timeoutSeconds: 5
resources:
  {{- toYaml $signIn.resources | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  # In place of the operator's token, which Kubernetes would mount here too.
  - {name: no-token, mountPath: /var/run/secrets/kubernetes.io/serviceaccount, readOnly: true}
  {{- with include "slark.socket" . }}
  - {name: socket, mountPath: {{ dir . }}, readOnly: true}
  {{- end }}
  {{- if $signIn.caSecret }}
  - {name: issuer, mountPath: /etc/issuer, readOnly: true}
  {{- end }}
  {{- if .Values.tls.secret }}
  - {name: tls, mountPath: /etc/tls, readOnly: true}
  {{- end }}
{{- end }}

{{- define "slark.signInVolumes" -}}
- name: no-token
  emptyDir: {}
{{- if include "slark.socket" . }}
- name: socket
  emptyDir: {medium: Memory, sizeLimit: 1Mi}
{{- end }}
{{- with .Values.signIn.caSecret }}
- name: issuer
  secret:
    secretName: {{ quote . }}
    items: [{key: ca.crt, path: ca.crt}]
{{- end }}
{{- end }}
