apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  labels:
    expose: lan
spec:
  selector:
    app: web
  ports:
    - port: 80
      targetPort: http
  type: LoadBalancer
