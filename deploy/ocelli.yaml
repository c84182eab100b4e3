# ocelli serve --config ocelli.yaml
# Every value here is the default. docs/reference/configuration.md explains them.

grpc: 127.0.0.1:50051
http: 127.0.0.1:8470
# Other addresses than loopback need tls and users_file. See docs/how-to/secure.md.
# tls: {cert_file: server.pem, key_file: server.key, client_ca_file: clients.pem}
# users_file: users
# admin_token_file: admin.token # without users_file; by default in the state folder
# allowed_hosts: [ocelli.example.com]
insecure: false # true allows them without
# public_url: https://ocelli.example.com # where phones reach the HTTP port; by default its own address
# state: /var/lib/ocelli
# media_root: /srv/clips
# secrets: /run/secrets # cameras' password files
# allowed_networks: [192.0.2.0/24] # where cameras and webhooks may be
device: auto # every GPU, or the CPU if there is none; or cpu, cuda, [cuda:0, cuda:1]
# gpu: 0 # the one GPU that auto and cuda mean
# model: yolox_s.onnx # or none; by default the one that `ocelli model fetch` has downloaded
log_level: info # debug, warning, error
max_subscribers: 64

engine:
  latency_budget_seconds: 0.2
  batch_wait_seconds: 0.004
  window_seconds: 20
  software_decode_threads: 0 # every core
  cpu_threads: 0 # every core
  ring_mebibytes: 512
  shedding: true

capture:
  stall_timeout_seconds: 6
  first_retry_seconds: 1
  max_retry_seconds: 15
  login_retry_seconds: 900
  handshakes: 64

events:
  max_count: 50000000
  max_age_days: 30
  max_mebibytes: 16384

evidence:
  quota_mebibytes: 10240
  decoders: 0
  encoders: 0

links:
  lifetime_hours: 24
  # key_file: link.key # by default in the state folder

counts:
  max_age_days: 800

search:
  enabled: true
  max_age_days: 30
  quota_mebibytes: 10240

# docs/how-to/send-events.md and alarms-on-a-phone.md explain these two.
# mqtt: {url: "mqtt://192.0.2.5", user: ocelli, password_file: mqtt.password, home_assistant: true}
# webhooks:
#   - {id: alarms, url: "https://alarms.example/ocelli", secret_file: alarms.secret, types: [zone_entered]}
#   - {id: phone, url: "https://ntfy.example/yard", format: ntfy, types: [zone_occupied], zones: [yard]}

capacity:
  profiles:
    - 1920x1080@25:h264
    - 1920x1080@25:h265
    - 640x360@25:h264
  headroom: 0.1
  decoder_sessions: 0 # 288 until the limit is seen
  session_probe_seconds: 120
  admission: true
  share_decoders: true
  sharing_watermark: 128
  busy_share: 0.2
  events_per_hour: 36
  network_megabits: 0 # the speed of the network cards, where that is known

# defaults: {transport: any, analysis: {fps: 5}}
# groups:
#   outdoor: {labels: {kind: outdoor}, analysis: {max_side: 640}}
# cameras:
#   - id: door
#     group: outdoor
#     uri: rtsp://192.0.2.10/stream1
#     # main_uri: rtsp://192.0.2.10/main # full size, for evidence; uri is then the substream
#     user: viewer
#     password_file: door.password
#     priority: 10
#     profile: 1920x1080@25:h264
#     decoder: auto # hardware, software
#     device: cuda:0 # pins it
#     force: false # true runs it even if it does not fit
#     paused: false
#     # tls: {fingerprint: SHA256} # or ca: PEM; for rtsps:// and https://
#     schedule: {time_zone: Europe/Paris, periods: [{start: "18:00", end: "08:00"}]}
#     evidence: {picture: true, clip: true, pre_roll_seconds: 5, post_roll_seconds: 5}
#     analysis: {fps: 10, motion: {min_size: 0.002}}
