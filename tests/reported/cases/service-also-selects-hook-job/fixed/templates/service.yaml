apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app: broker
  ports:
    - name: kafka
      port: 9093
      targetPort: {{ .Values.port }}
