# prometheus --config.file=deploy/prometheus.yml
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [prometheus/alerts.yml]

scrape_configs:
  - job_name: ocelli
    static_configs:
      - targets: ["127.0.0.1:8470"]
    # For a service with TLS and users, give the token of a viewer:
    # scheme: https
    # tls_config: {ca_file: ca.pem}
    # authorization: {credentials_file: prometheus.token}
