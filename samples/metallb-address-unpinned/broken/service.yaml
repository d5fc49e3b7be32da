apiVersion: v1
kind: Service
metadata:
  name: ingress
  namespace: shop
  annotations:
    metallb.io/ip-allocated-from-pool: office
spec:
  type: LoadBalancer
  selector:
    app: ingress
  ports:
    - name: http
      port: 80
      targetPort: http
