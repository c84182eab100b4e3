{{/* A StatefulSet's name may have 52 characters, and the longest suffix here is "-controller". */}}
{{- define "ocelli.name" -}}
{{- contains "ocelli" .Release.Name | ternary .Release.Name (printf "%s-ocelli" .Release.Name) | trunc 41 | trimSuffix "-" -}}
{{- end }}

{{/* Templates that take (list $ COMPONENT) serve both "worker" and "controller". */}}
{{- define "ocelli.selector" -}}
app.kubernetes.io/name: ocelli
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
{{- range rest . }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end }}

{{- define "ocelli.labels" -}}
{{- $ := first . -}}
{{ include "ocelli.selector" . }}
app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{/* The name, namespace and labels of a component's own objects. */}}
{{- define "ocelli.metadata" -}}
{{- $ := first . -}}
name: {{ include "ocelli.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "ocelli.labels" . | nindent 2 }}
{{- end }}

{{/* Of its Service. Pods are called at their addresses, and their certificate is checked for this name. */}}
{{- define "ocelli.host" -}}
{{ include "ocelli.name" (first .) }}-{{ last . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{- define "ocelli.tlsSecret" -}}
{{- $ := first . -}}
{{ get $.Values.tls (printf "%sSecret" (last .)) | default (printf "%s-%s-tls" (include "ocelli.name" $) (last .)) }}
{{- end }}

{{- define "ocelli.tokenSecret" -}}
{{ .Values.tokens.secret | default (printf "%s-tokens" (include "ocelli.name" .)) }}
{{- end }}
