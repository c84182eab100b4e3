# prometheus --config.file=deploy/prometheus.yml
global:
  scrape_interval: 15s

scrape_configs:
  - job_name: ocelli
    static_configs:
      - targets: ["127.0.0.1:8470"]
