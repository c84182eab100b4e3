apiVersion: 1
providers:
  - name: Ocelli
    folder: Ocelli
    type: file
    options:
      path: /etc/grafana/dashboards
