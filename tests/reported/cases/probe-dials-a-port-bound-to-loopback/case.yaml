summary: Behind a proxy sidecar the exporter listens on loopback, and its probe still dials that port
  on the pod address.
family: port
source: https://github.com/prometheus-community/helm-charts/issues/4992
level: warning
at:
- exporter.yaml:19
- exporter.yaml:20
- exporter.yaml:21
- exporter.yaml:23
mentions: []
