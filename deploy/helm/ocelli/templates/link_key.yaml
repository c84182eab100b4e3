{{- if not (or .Values.links.secret .Values.tokens.secret) }}
{{- $secret := printf "%s-links" (include "ocelli.name" .) }}
{{- $old := lookup "v1" "Secret" .Release.Namespace $secret }}
{{- if not (include "ocelli.isKept" $old) }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "ocelli.keptMetadata" (list $secret (list .) $old dict) | nindent 2 }}
data:
  key: {{ dig "data" "key" (randAlphaNum 43 | b64enc) $old }}
{{- end }}
{{- end }}
