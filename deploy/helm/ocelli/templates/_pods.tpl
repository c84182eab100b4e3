{{/* What the pods of workers and controllers share. Each takes (list $ COMPONENT). */}}

{{- define "ocelli.podLabels" -}}
{{- $own := get (first .).Values (last .) -}}
{{ merge (include "ocelli.labels" . | fromYaml) $own.podLabels | toYaml }}
{{- end }}

{{- define "ocelli.pod" -}}
{{- $ := first . -}}
{{- $own := get $.Values (last .) -}}
serviceAccountName: {{ include "ocelli.name" $ }}-{{ last . }}
# A Service called "ocelli" would otherwise fill the environment with OCELLI_ variables.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}
  {{- with $.Values.user }}
  runAsUser: {{ int . }}
  runAsGroup: {{ int . }}
  fsGroup: {{ int . }}
  # Otherwise every start would walk through all the evidence.
  fsGroupChangePolicy: OnRootMismatch
  {{- end }}
{{- with $.Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
topologySpreadConstraints:
  - topologyKey: kubernetes.io/hostname
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels:
        {{- include "ocelli.selector" . | nindent 8 }}
{{- range $key := list "nodeSelector" "affinity" "priorityClassName" "runtimeClassName" }}
{{- with get $own $key }}
{{ dict $key . | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- define "ocelli.container" -}}
{{- $ := first . -}}
image: {{ required "image.name is required: no image is published, so build one from the Dockerfile" $.Values.image.name | quote }}
imagePullPolicy: {{ $.Values.image.pullPolicy }}
ports:
  - {name: grpc, containerPort: 50051}
  - {name: http, containerPort: 8470}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
terminationMessagePolicy: FallbackToLogsOnError
# Both answer plain HTTP with no token. Neither depends on a camera, nor once started on the API server.
livenessProbe:
  httpGet: {path: /healthz, port: http}
  periodSeconds: 10
  timeoutSeconds: 5
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http}
  periodSeconds: 2
  timeoutSeconds: 5
{{- end }}

{{- define "ocelli.listenFlags" -}}
- --grpc={{ .Values.listenAddress }}:50051
- --http={{ .Values.listenAddress }}:8470
- --tls-cert=/etc/ocelli/tls/tls.crt
- --tls-key=/etc/ocelli/tls/tls.key
- --users-file=/etc/ocelli/access/users
- --link-key-file=/etc/ocelli/links/key
{{- $inside := printf "https://%s:8470" (include "ocelli.host" (list . "controller")) }}
{{- $config := include "ocelli.config" . | fromYaml }}
- {{ printf "--public-url=%s" (coalesce .Values.publicUrl $config.public_url $inside) | quote }}
{{- end }}

{{/*
Takes $. An operator who names the tokens may be using `helm template`, which would generate another key each time.
The controllers' token then serves, since workers and controllers hold it already and nobody else does.
*/}}
{{- define "ocelli.linkKeyVolume" -}}
{{- $secret := coalesce .Values.links.secret .Values.tokens.secret (printf "%s-links" (include "ocelli.name" .)) -}}
{{- $key := ternary "controller" "key" (and (empty .Values.links.secret) (not (empty .Values.tokens.secret))) -}}
{{ include "ocelli.secretVolume" (list "links" $secret (dict $key "key")) }}
{{- end }}

{{/* Takes (list VOLUME SECRET KEYS), where KEYS gives each key its file. Without KEYS it holds every key. */}}
{{- define "ocelli.secretVolume" -}}
- name: {{ index . 0 }}
  secret:
    secretName: {{ index . 1 | quote }}
    defaultMode: 288 # 0440
    {{- with index . 2 }}
    items:
      {{- range $key, $file := . }}
      - {key: {{ $key }}, path: {{ $file }}}
      {{- end }}
    {{- end }}
{{- end }}

{{/* Takes $. Workers also read names in lowerCamelCase, which the chart would miss as it looks for a setting. */}}
{{- define "ocelli.config" -}}
{{- $config := dict -}}
{{- range $key, $value := .Values.config -}}
{{- if not (get $config (snakecase $key)) -}}
{{- $_ := set $config (snakecase $key) $value -}}
{{- end -}}
{{- end -}}
{{ toYaml $config }}
{{- end }}
