{{- $part := list . "worker" }}
{{- $name := printf "%s-worker" (include "ocelli.name" .) }}
{{- $worker := .Values.worker }}
{{- $config := include "ocelli.config" . }}
{{- range $key := list "grpc" "http" "insecure" "tls" "users_file" "state" "device" "gpu" "secrets" "cameras" "defaults" "groups" }}
{{- if hasKey (fromYaml $config) $key }}
{{- fail (printf "config.%s cannot be set: the chart sets the ports, TLS, users, state and device, and cameras are resources of their own" $key) }}
{{- end }}
{{- end }}
{{- $existing := lookup "apps/v1" "StatefulSet" .Release.Namespace $name }}
{{- /* The default limits on events, evidence and the search record add up to 36 GiB. A claim's template can never change. */}}
{{- $size := "48Gi" }}
{{- range dig "spec" "volumeClaimTemplates" list $existing }}
{{- $size = .spec.resources.requests.storage }}
{{- end }}
{{- $resources := deepCopy ($worker.resources | default dict) }}
{{- $tolerations := $worker.tolerations }}
{{- if eq $worker.device "cuda" }}
{{- $resources = mergeOverwrite $resources (dict "limits" (dict $worker.gpuResource 1)) }}
{{- $tolerations = append $tolerations (dict "key" $worker.gpuResource "operator" "Exists" "effect" "NoSchedule") }}
{{- end }}
# A Secret, since a webhook's URL may hold one.
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-config
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "ocelli.labels" $part | nindent 4 }}
data:
  ocelli.yaml: {{ b64enc $config }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
spec:
  clusterIP: None
  selector:
    {{- include "ocelli.selector" $part | nindent 4 }}
  ports:
    - {name: grpc, port: 50051, targetPort: grpc}
    - {name: http, port: 8470, targetPort: http, appProtocol: https}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
spec:
  {{- if not $worker.autoscaled }}
  replicas: {{ int $worker.replicas }}
  {{- else }}
  {{- /* A field that leaves the manifest falls to its default, here to one worker. */}}
  {{- with $existing }}
  replicas: {{ int .spec.replicas }}
  {{- end }}
  {{- end }}
  serviceName: {{ $name }}
  # A dead worker must not hold up a new one. An update still waits until each is ready.
  podManagementPolicy: Parallel
  updateStrategy: {type: RollingUpdate}
  selector:
    matchLabels:
      {{- include "ocelli.selector" $part | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "ocelli.podLabels" $part | nindent 8 }}
      annotations:
        {{- merge (dict "ocelli.io/config" (sha256sum $config)) $worker.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "ocelli.pod" $part | nindent 6 }}
      # After the drain, the service itself takes up to 10 s to end.
      terminationGracePeriodSeconds: {{ add $worker.drainSeconds 15 }}
      {{- with $tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      containers:
        - name: worker
          {{- include "ocelli.container" $part | nindent 10 }}
          args:
            - serve
            - --worker
            - --config=/etc/ocelli/config/ocelli.yaml
            - --device={{ $worker.device }}
            # The volume's own root belongs to root, and so cannot be made private.
            - --state=/var/lib/ocelli/state
            - --advertise=$(POD_IP):50051
            - --drain-timeout={{ int $worker.drainSeconds }}
            {{- include "ocelli.listenFlags" . | nindent 12 }}
          env:
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
            - {name: POD_IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}
            - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
            {{- if eq $worker.device "cpu" }}
            # The GPU image asks for every GPU of its node, unless the device plugin names one.
            - {name: NVIDIA_VISIBLE_DEVICES, value: void}
            {{- end }}
          resources:
            {{- toYaml $resources | nindent 12 }}
          # The ports open once the device is calibrated.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: {{ div (add1 $worker.startSeconds) 2 }}
          volumeMounts:
            - {name: state, mountPath: /var/lib/ocelli}
            - {name: scratch, mountPath: /tmp}
            - {name: config, mountPath: /etc/ocelli/config, readOnly: true}
            - {name: tls, mountPath: /etc/ocelli/tls, readOnly: true}
            - {name: access, mountPath: /etc/ocelli/access, readOnly: true}
            - {name: links, mountPath: /etc/ocelli/links, readOnly: true}
            {{- if $worker.modelClaim }}
            - {name: models, mountPath: /etc/ocelli/models, readOnly: true}
            {{- end }}
            {{- range $index, $secret := $worker.secrets }}
            - {name: secret-{{ $index }}, mountPath: /etc/ocelli/secrets/{{ $secret }}, readOnly: true}
            {{- end }}
      volumes:
        - {name: scratch, emptyDir: {}}
        {{- with $worker.modelClaim }}
        - {name: models, persistentVolumeClaim: {claimName: {{ quote . }}, readOnly: true}}
        {{- end }}
        {{- include "ocelli.secretVolume" (list "config" (printf "%s-config" $name) nil) | nindent 8 }}
        {{- include "ocelli.secretVolume" (list "tls" (include "ocelli.tlsSecret" $part) nil) | nindent 8 }}
        {{- include "ocelli.secretVolume" (list "access" (include "ocelli.tokenSecret" .) (dict "worker-users" "users")) | nindent 8 }}
        {{- include "ocelli.linkKeyVolume" . | nindent 8 }}
        {{- range $index, $secret := $worker.secrets }}
        {{- include "ocelli.secretVolume" (list (printf "secret-%d" $index) $secret nil) | nindent 8 }}
        {{- end }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $worker.storage.className }}
        storageClassName: {{ quote . }}
        {{- end }}
        resources:
          requests:
            storage: {{ $worker.storage.size | default $size }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "ocelli.metadata" $part | nindent 2 }}
spec:
  maxUnavailable: {{ $worker.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "ocelli.selector" $part | nindent 6 }}
