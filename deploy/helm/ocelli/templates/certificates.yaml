{{- /* Each certificate has an authority of its own, whose key is thrown away. */}}
{{- range $component := list "worker" "controller" }}
{{- if not (get $.Values.tls (printf "%sSecret" $component)) }}
{{- $part := list $ $component }}
{{- $secret := include "ocelli.tlsSecret" $part }}
{{- $host := include "ocelli.host" $part }}
{{- $hosts := list $host }}
{{- if eq $component "controller" }}
{{- $short := trimSuffix ".svc" $host }}
{{- $hosts = concat $hosts (list (printf "%s.cluster.local" $host) $short (splitList "." $short | first) "localhost" "127.0.0.1") $.Values.tls.hosts }}
{{- end }}
{{- $old := lookup "v1" "Secret" $.Release.Namespace $secret }}
{{- $wanted := join "," $hosts }}
{{- /* One that names no hosts was put there by hand. */}}
{{- $current := and $old (eq (dig "metadata" "annotations" "ocelli.io/hosts" $wanted $old) $wanted) }}
{{- if not (and $current (include "ocelli.isKept" $old)) }}
---
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  {{- include "ocelli.keptMetadata" (list $secret $part $old (dict "ocelli.io/hosts" $wanted)) | nindent 2 }}
data:
  {{- if $current }}
  {{- toYaml $old.data | nindent 2 }}
  {{- else }}
  {{- $addresses := list }}
  {{- $names := list }}
  {{- range $hosts }}
  {{- if regexMatch "^[0-9.]+$|:" . }}{{ $addresses = append $addresses . }}{{ else }}{{ $names = append $names . }}{{ end }}
  {{- end }}
  {{- $authority := genCAWithKey (printf "Ocelli %s authority" $component) 3650 (genPrivateKey "ecdsa") }}
  {{- $issued := genSignedCertWithKey (printf "Ocelli %s" $component) $addresses $names 3650 $authority (genPrivateKey "ecdsa") }}
  ca.crt: {{ b64enc $authority.Cert }}
  tls.crt: {{ b64enc $issued.Cert }}
  tls.key: {{ b64enc $issued.Key }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
