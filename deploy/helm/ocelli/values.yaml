# Every value here is the default. docs/how-to/kubernetes.md explains them.

# Required: no image is published. Build one from the Dockerfile, and push it to a registry of yours.
image:
  name: "" # such as registry.example/ocelli:0.1.0, or with @sha256:DIGEST
  pullPolicy: IfNotPresent
  pullSecrets: [] # names of Secrets

# Every worker's configuration file, as in docs/reference/configuration.md. The chart sets the ports, TLS, users, state
# and device, and cameras are resources of their own. A change restarts the workers, one at a time.
config:
  # Where cameras and webhooks may be, such as [192.0.2.0/24]. Controllers obey it too. Empty allows anywhere.
  allowed_networks: []
  # model: /etc/ocelli/models/yolox_s.onnx # on worker.modelClaim, or none; by default the image's
  # mqtt: {url: "mqtts://broker.example", user: ocelli, password_file: /etc/ocelli/secrets/mqtt/password}

# Where phones and receivers reach the controllers' HTTP port, such as https://cameras.example.com. Links to pictures
# and clips start with it. By default it is their Service, which only pods can reach.
publicUrl: ""

worker:
  replicas: 2
  autoscaled: false # true leaves their number to an autoscaler
  device: cuda # or cpu
  gpuResource: nvidia.com/gpu # of which each takes one
  runtimeClassName: "" # nvidia, where that is not the nodes' default runtime
  # A worker reads its limits as what it has. Without them, workers on one node would each count all of it.
  resources:
    limits: {cpu: 8, memory: 12Gi}
  # For events, counts, evidence, the search record and the calibration. Neither can change after the install.
  storage:
    size: "" # 48Gi, or in an upgrade what the workers have
    className: "" # the cluster's default
  secrets: [] # names of Secrets for `config`; each key becomes /etc/ocelli/secrets/NAME/KEY
  modelClaim: "" # a PersistentVolumeClaim that every worker can read; it becomes /etc/ocelli/models
  drainSeconds: 60 # the longest that a stopping worker waits for its cameras to be moved and its events delivered
  startSeconds: 300 # the longest that a start may take, calibration included
  maxUnavailable: 1 # in the disruption budget
  nodeSelector: {}
  affinity: {}
  tolerations: [] # on cuda, the taint named like gpuResource is tolerated too
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}

controller:
  replicas: 2
  assumedProfile: 1920x1080@25:h264 # of a camera that declares none and has never streamed
  spareWorkers: 1 # counted into ocelli_fleet_workers_needed
  service:
    type: ClusterIP
    annotations: {}
  resources:
    requests: {cpu: 100m, memory: 256Mi}
  nodeSelector: {}
  affinity: {}
  tolerations: []
  priorityClassName: ""
  podAnnotations: {}
  podLabels: {}

# What the chart generates outlasts upgrades, rollbacks and an uninstall. `helm template`, and so Argo CD, cannot
# see what exists and would generate it anew each time: there, name the first three Secrets.
tls:
  hosts: [] # further names and addresses in the controllers' certificate; a change generates a new one
  controllerSecret: "" # yours, with tls.crt, tls.key and ca.crt
  workerSecret: "" # likewise
tokens:
  secret: "" # yours, with users, worker-users, controller and metrics
links:
  secret: "" # yours, with the `key` that signs links; with only tokens.secret, `controller` there is the key

# Prometheus Operator's resources, and a ConfigMap for Grafana's sidecar.
serviceMonitor:
  enabled: false
  interval: 15s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
dashboards:
  enabled: false
  labels: {grafana_dashboard: "1"}

# Only controllers reach workers' API. The lists hold peers, as in a NetworkPolicy's `from`.
networkPolicy:
  enabled: false
  clients: [] # may reach the controllers; empty allows everyone
  monitoring: [] # may reach every pod's HTTP port

listenAddress: 0.0.0.0 # "[::]" where pods have IPv6 addresses
user: 10001 # the image's; null where the platform assigns one
