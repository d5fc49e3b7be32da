apiVersion: v1
kind: Service
metadata:
  name: admin
  namespace: shop
  annotations:
    metallb.io/loadBalancerIPs: 192.0.2.19
spec:
  type: LoadBalancer
  selector: {app: admin}
  ports:
    - {name: http, port: 80}
