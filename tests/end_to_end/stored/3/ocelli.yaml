media_root: .
secrets: .
allowed_networks: [127.0.0.1]
events: {max_age_days: 36500}
mqtt: {url: "mqtt://127.0.0.1:BROKER_PORT"}
webhooks: [{id: hook, url: "http://127.0.0.1:HOOK_PORT/"}]
cameras: [{id: listed, uri: "rtsp://127.0.0.1:18554/listed", paused: true, analysis: {zones: []}}]
