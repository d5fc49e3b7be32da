apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
  annotations:
    metallb.universe.tf/loadBalancerIPs: 192.0.2.130
spec:
  selector:
    app: web
  ports:
    - port: 80
      targetPort: http
  type: LoadBalancer
