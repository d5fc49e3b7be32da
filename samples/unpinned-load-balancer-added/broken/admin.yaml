apiVersion: v1
kind: Service
metadata:
  name: admin
  namespace: shop
spec:
  type: LoadBalancer
  selector: {app: admin}
  ports:
    - {name: http, port: 80}
