apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-attacher
spec:
  selector:
    app: {{ .Release.Name }}
  ports:
    - name: http
      port: 9095
      targetPort: pr-metrics
