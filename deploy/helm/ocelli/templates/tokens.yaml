{{- if not .Values.tokens.secret }}
{{- $secret := include "ocelli.tokenSecret" . }}
{{- $old := lookup "v1" "Secret" .Release.Namespace $secret }}
{{- if not (include "ocelli.isKept" $old) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "ocelli.keptMetadata" (list $secret (list .) $old dict) | nindent 2 }}
data:
  {{- /* Kept whole, with any users that were added by hand. */}}
  {{- with $old.data }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  {{- $admin := randAlphaNum 43 }}
  {{- $controller := randAlphaNum 43 }}
  {{- $metrics := randAlphaNum 43 }}
  admin: {{ b64enc $admin }}
  controller: {{ b64enc $controller }}
  metrics: {{ b64enc $metrics }}
  users: {{ printf "admin admin %s\nmetrics viewer %s\n" $admin $metrics | b64enc }}
  worker-users: {{ printf "controller admin %s\nmetrics viewer %s\n" $controller $metrics | b64enc }}
  {{- end }}
{{- end }}
{{- end }}
