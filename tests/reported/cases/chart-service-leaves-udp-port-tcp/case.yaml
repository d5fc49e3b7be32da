summary: >-
  The Service states no protocol and so forwards TCP, while the statsd listener takes UDP.
family: port
level: warning
at:
  - templates/deployment.yaml:20
  - templates/service.yaml:9
  - templates/service.yaml:10
  - templates/service.yaml:11
mentions: ["8125", "UDP"]
source: https://github.com/influxdata/tick-charts/pull/15
