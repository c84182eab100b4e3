{{/*
The metadata of an object that the chart makes once, and that others change from then on. As a hook it is in no
revision's manifest, so `helm rollback` cannot put back an earlier state of it, such as a removed user. Helm
replaces a hook whenever it is rendered, so its template must render it only when it has to change.

Takes (list NAME PART EXISTING ANNOTATIONS), where PART is the argument of "ocelli.labels".
*/}}
{{- define "ocelli.keptMetadata" -}}
{{- $part := index . 1 -}}
{{- $existing := index . 2 -}}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/resource-policy" "keep" -}}
name: {{ index . 0 }}
namespace: {{ (first $part).Release.Namespace | quote }}
labels:
  {{- merge (include "ocelli.labels" $part | fromYaml) (dig "metadata" "labels" dict $existing) | toYaml | nindent 2 }}
annotations:
  {{- merge $hook (index . 3) (dig "metadata" "annotations" dict $existing) | toYaml | nindent 2 }}
{{- end }}

{{/*
Empty unless an existing object is safe from this upgrade. One without this annotation may be in the last
revision's manifest, and would be deleted for having left it, so it is made again with the same data.
*/}}
{{- define "ocelli.isKept" -}}
{{ if eq (dig "metadata" "annotations" "helm.sh/resource-policy" "" .) "keep" }}true{{ end }}
{{- end }}
