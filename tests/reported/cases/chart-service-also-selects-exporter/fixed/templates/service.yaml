apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app: cache
    role: master
  ports:
    - name: redis
      port: {{ .Values.port }}
      targetPort: 6379
