# Gives Ocelli every GPU. It needs the NVIDIA Container Toolkit.
#
#   GRAFANA_PASSWORD=... docker compose -f deploy/compose.yaml -f deploy/compose.gpu.yaml up --detach --build
services:
  ocelli:
    image: ocelli:gpu
    build: {target: gpu}
    deploy:
      resources:
        reservations:
          devices:
            # Without `video` there is no hardware decoding.
            - {driver: nvidia, count: all, capabilities: [gpu, compute, video, utility]}
