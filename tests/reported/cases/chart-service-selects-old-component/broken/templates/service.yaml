apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-frontend
spec:
  selector:
    app: {{ .Release.Name }}
    component: server
  ports:
    - name: http
      port: 80
      targetPort: http
