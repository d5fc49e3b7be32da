apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata:
  name: main
  namespace: monitoring
spec:
  serviceMonitorNamespaceSelector: {}
  serviceMonitorSelector:
    matchLabels: {release: monitoring}
