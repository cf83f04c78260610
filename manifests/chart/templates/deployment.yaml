{{- $sqlite := include "slark.sqlite" . }}
{{- $scheme := include "slark.scheme" . }}
{{- $postgresql := .Values.ledger.postgresql }}
{{- $prometheus := .Values.prometheus }}
{{- $credentials := or $prometheus.tokenSecret $prometheus.basicAuthSecret $prometheus.caSecret $prometheus.clientCertificateSecret }}
{{- if and $sqlite (gt (int .Values.replicas) 1) }}
{{- fail "several replicas cannot share an SQLite ledger: set ledger.postgresql.secret, or replicas to 1" }}
{{- end }}
{{- if and $prometheus.tokenSecret $prometheus.basicAuthSecret }}
{{- fail "set prometheus.tokenSecret or prometheus.basicAuthSecret, but not both" }}
{{- end }}
{{- include "slark.refuseTaken" (list "extraContainers" .Values.extraContainers "operator sign-in") }}
{{- include "slark.refuseTaken" (list "extraVolumes" .Values.extraVolumes "tmp ledger postgresql tls prometheus no-token socket issuer") }}
{{- range $key, $_ := include "slark.labels" . | fromYaml }}
{{- if hasKey ($.Values.podLabels | default dict) $key }}
{{- fail (printf "podLabels: the chart sets %s, and finds its pods by it" $key) }}
{{- end }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "slark.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if $sqlite }}
    type: Recreate
    {{- else }}
    type: RollingUpdate
    # Left to the defaults, these would outlive a change to Recreate, which refuses them.
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- end }}
  selector:
    matchLabels:
      {{- include "slark.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "slark.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .Release.Name }}
      # The Service's variables would begin with SLARK_OPERATOR_, as those of the flags do.
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $field := list "nodeSelector" "tolerations" "priorityClassName" }}
      {{- with index $.Values $field }}
      {{- dict $field . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if gt (int .Values.replicas) 1 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "slark.labels" . | nindent 14 }}
      {{- end }}
      containers:
        - name: operator
          image: {{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            {{- range concat (include "slark.flags" . | splitList "\n") .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          env:
            # A variable, so that `slark-operator report` finds the ledger under `kubectl exec`.
            - name: SLARK_OPERATOR_LEDGER
              {{- with $postgresql }}
              {{- if .secret }}
              valueFrom:
                secretKeyRef: {name: {{ quote .secret }}, key: {{ quote .key }}}
              {{- else }}
              value: /var/lib/slark-operator/ledger.db
              {{- end }}
              {{- end }}
            {{- if $postgresql.caSecret }}
            - {name: PGSSLROOTCERT, value: /etc/postgresql/ca.crt}
            - {name: PGSSLMODE, value: verify-full}
            {{- end }}
            {{- with $prometheus.basicAuthSecret }}
            - name: SLARK_OPERATOR_PROMETHEUS_USERNAME
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: username}
            {{- end }}
          ports:
            - {name: {{ $scheme }}, containerPort: 8080}
          startupProbe:
            # Migrating a large ledger comes before the first answer.
            httpGet: {path: /healthz, port: {{ $scheme }}, scheme: {{ upper $scheme }}}
            periodSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: {path: /healthz, port: {{ $scheme }}, scheme: {{ upper $scheme }}}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: {{ $scheme }}, scheme: {{ upper $scheme }}}
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- if $sqlite }}
            - {name: ledger, mountPath: /var/lib/slark-operator}
            {{- end }}
            {{- if $credentials }}
            - {name: prometheus, mountPath: /etc/prometheus, readOnly: true}
            {{- end }}
            {{- if $postgresql.caSecret }}
            - {name: postgresql, mountPath: /etc/postgresql, readOnly: true}
            {{- end }}
            {{- if .Values.tls.secret }}
            - {name: tls, mountPath: /etc/tls, readOnly: true}
            {{- end }}
            {{- with include "slark.socket" . }}
            - {name: socket, mountPath: {{ dir . }}}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
        {{- if .Values.signIn.enabled }}
        - {{ include "slark.signInContainer" . | indent 10 | trim }}
        {{- end }}
        {{- with .Values.extraContainers }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      volumes:
        - name: tmp
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        {{- if .Values.signIn.enabled }}
        {{- include "slark.signInVolumes" . | nindent 8 }}
        {{- end }}
        {{- if $sqlite }}
        - name: ledger
          persistentVolumeClaim:
            claimName: {{ .Values.ledger.volume.existingClaim | default (print .Release.Name "-ledger") }}
        {{- end }}
        {{- with $postgresql.caSecret }}
        - name: postgresql
          secret:
            secretName: {{ quote . }}
            items: [{key: ca.crt, path: ca.crt}]
        {{- end }}
        {{- with .Values.tls.secret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
            items: [{key: tls.crt, path: tls.crt}, {key: tls.key, path: tls.key}]
        {{- end }}
        {{- if $credentials }}
        - name: prometheus
          projected:
            sources:
              {{- $keys := dict "tokenSecret" "token" "basicAuthSecret" "password" "caSecret" "ca.crt" "clientCertificateSecret" "tls.crt tls.key" }}
              {{- range $value, $files := $keys }}
              {{- with index $prometheus $value }}
              - secret:
                  name: {{ quote . }}
                  items:
                    {{- range splitList " " $files }}
                    - {key: {{ . }}, path: {{ . }}}
                    {{- end }}
              {{- end }}
              {{- end }}
        {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "slark.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "slark.labels" . | nindent 6 }}
{{- end }}
