apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  annotations:
    metallb.io/loadBalancerIPs: 192.0.2.11
spec:
  type: LoadBalancer
  selector: {app: web}
  ports:
    - {name: http, port: 80}
