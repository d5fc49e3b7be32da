summary: >-
  A port name has 16 characters, so the API server refuses the workload and the Service.
family: port
level: error
at:
  - templates/app.yaml:18
  - templates/service.yaml:11
mentions: ["upgrade-es-https"]
source: https://github.com/mbentley/docker-omada-controller/issues/808
