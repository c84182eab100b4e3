{{- if .Values.networkPolicy.enabled }}
{{- range $component := list "worker" "controller" }}
{{- $part := list $ $component }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "ocelli.selector" $part | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- if eq $component "worker" }}
    - ports: [{port: grpc}]
      from:
        - podSelector:
            matchLabels:
              {{- include "ocelli.selector" (list $ "controller") | nindent 14 }}
    {{- else }}
    - ports: [{port: grpc}, {port: http}]
      {{- with $.Values.networkPolicy.clients }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
    {{- with $.Values.networkPolicy.monitoring }}
    - ports: [{port: http}]
      from:
        {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
{{- if and .Values.serviceMonitor.enabled (not .Values.networkPolicy.monitoring) }}
{{- fail "networkPolicy.monitoring must name Prometheus, or it cannot scrape the workers" }}
{{- end }}
{{- end }}
