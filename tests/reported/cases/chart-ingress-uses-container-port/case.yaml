summary: >-
  The Ingress names the container's port, while the Service listens on 80.
family: ingress
level: error
at:
  - values.yaml:2
  - templates/ingress.yaml:17
mentions: ["8086"]
source: https://github.com/influxdata/helm-charts/pull/391
