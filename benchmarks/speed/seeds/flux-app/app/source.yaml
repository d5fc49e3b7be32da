apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata:
  name: APP
spec:
  interval: 15m
  ref: {tag: 4.4.0}
  url: oci://charts.example.org/CHART
