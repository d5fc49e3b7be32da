apiVersion: v1
kind: Service
metadata:
  name: APP
  labels:
    app.kubernetes.io/component: APP
    app.kubernetes.io/part-of: product
spec:
  selector:
    app: APP
  ports:
    - name: http
      port: 80
      targetPort: http
    - name: debug
      port: 6060
      targetPort: debug
