apiVersion: v1
kind: Service
metadata:
  name: ingress-nginx
  namespace: edge
spec:
  type: NodePort
  selector: {app: ingress-nginx}
  ports:
    - {name: http, port: 80}
    - {name: shop, port: 9000}
