apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: reels
spec:
  selector:
    matchLabels:
      app: reels
  endpoints:
    - port: http
