{{- $part := list . "controller" }}
{{- $controller := .Values.controller }}
{{- $config := include "ocelli.config" . | fromYaml }}
apiVersion: v1
kind: Service
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
  {{- with $controller.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $controller.service.type }}
  selector:
    {{- include "ocelli.selector" $part | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: http, port: 8470, targetPort: http, appProtocol: https}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
spec:
  replicas: {{ int $controller.replicas }}
  # Workers that drain in the same upgrade need a controller throughout.
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels:
      {{- include "ocelli.selector" $part | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "ocelli.podLabels" $part | nindent 8 }}
      {{- with $controller.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "ocelli.pod" $part | nindent 6 }}
      {{- with $controller.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: controller
          {{- include "ocelli.container" $part | nindent 10 }}
          args:
            - controller
            - --worker-ca=/etc/ocelli/worker-ca/ca.crt
            - --worker-server-name={{ include "ocelli.host" (list . "worker") }}
            - --worker-token-file=/etc/ocelli/access/token
            - --profile={{ $controller.assumedProfile }}
            - --spare-workers={{ int $controller.spareWorkers }}
            {{- include "ocelli.listenFlags" . | nindent 12 }}
            {{- with $config.log_level }}
            - --log-level={{ . }}
            {{- end }}
            {{- range $config.allowed_networks }}
            - {{ printf "--allow-network=%s" . | quote }}
            {{- end }}
            {{- range $config.allowed_hosts }}
            - {{ printf "--allow-host=%s" . | quote }}
            {{- end }}
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            # The GPU image asks for every GPU of its node, unless the device plugin names one.
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
          resources:
            {{- toYaml $controller.resources | nindent 12 }}
          # So that the Service stops sending calls before the ports close.
          lifecycle:
            preStop:
              sleep: {seconds: 3}
          volumeMounts:
            - {name: tls, mountPath: /etc/ocelli/tls, readOnly: true}
            - {name: worker-ca, mountPath: /etc/ocelli/worker-ca, readOnly: true}
            - {name: access, mountPath: /etc/ocelli/access, readOnly: true}
            - {name: links, mountPath: /etc/ocelli/links, readOnly: true}
      volumes:
        {{- include "ocelli.secretVolume" (list "tls" (include "ocelli.tlsSecret" $part) nil) | nindent 8 }}
        {{- include "ocelli.secretVolume" (list "worker-ca" (include "ocelli.tlsSecret" (list . "worker")) (dict "ca.crt" "ca.crt")) | nindent 8 }}
        {{- include "ocelli.secretVolume" (list "access" (include "ocelli.tokenSecret" .) (dict "users" "users" "controller" "token")) | nindent 8 }}
        {{- include "ocelli.linkKeyVolume" . | nindent 8 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "ocelli.selector" $part | nindent 6 }}
