summary: >-
  The Service lacks the role label and so also picks the exporter's pod, which refuses its share
  of the connections.
family: selector
level: warning
at:
  - templates/metrics.yaml:13
  - templates/service.yaml:6
  - templates/service.yaml:7
  - templates/service.yaml:9
  - templates/service.yaml:10
  - templates/service.yaml:11
mentions: ["metrics"]
source: https://github.com/helm/charts/pull/7079
