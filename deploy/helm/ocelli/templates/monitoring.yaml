{{- $name := include "ocelli.name" . }}
{{- $labels := include "ocelli.labels" (list .) | fromYaml }}
{{- if .Values.serviceMonitor.enabled }}
{{- range $component := list "worker" "controller" }}
{{- $part := list $ $component }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ $name }}-{{ $component }}
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- merge dict $.Values.serviceMonitor.labels $labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels:
      {{- include "ocelli.selector" $part | nindent 6 }}
  endpoints:
    - port: http
      scheme: https
      interval: {{ $.Values.serviceMonitor.interval }}
      tlsConfig:
        serverName: {{ include "ocelli.host" $part }}
        ca:
          secret: {name: {{ include "ocelli.tlsSecret" $part | quote }}, key: ca.crt}
      authorization:
        credentials: {name: {{ include "ocelli.tokenSecret" $ | quote }}, key: metrics}
      # The alerts expect this job and component, and a pod's name outlasts its address.
      relabelings:
        - {action: replace, targetLabel: job, replacement: ocelli}
        - {action: replace, targetLabel: component, replacement: {{ $component }}}
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_name]}
{{- end }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge dict .Values.prometheusRule.labels $labels | toYaml | nindent 4 }}
spec:
  {{- $rules := .Files.Get "files/alerts.yml" | required "files/alerts.yml must link to deploy/prometheus/alerts.yml" }}
  {{- /* Or another fleet's pods would hide that this one has none. */}}
  {{- $rules | replace `absent(up{job="ocelli"})` (printf `absent(up{job="ocelli", namespace=%q})` .Release.Namespace) | nindent 2 }}
{{- end }}
{{- if .Values.dashboards.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-dashboards
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge dict .Values.dashboards.labels $labels | toYaml | nindent 4 }}
data:
  {{- /* The sidecar puts the files of all charts into one folder. */}}
  {{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
  ocelli-{{ base $path }}: {{ $.Files.Get $path | toJson }}
  {{- end }}
{{- end }}
