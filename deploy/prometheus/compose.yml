# For the Prometheus of compose.yaml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: ocelli
    static_configs:
      - targets: ["ocelli:8470"]
