apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: bot
      release: {{ .Release.Name }}
      component: controller
  endpoints:
    - port: http
