apiVersion: v1
kind: Service
metadata:
  name: agent
  namespace: obs
spec:
  internalTrafficPolicy: Local
  selector:
    app: agent
  ports:
    - name: http
      port: 8126
      targetPort: http
