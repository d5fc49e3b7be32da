apiVersion: v1
kind: Service
metadata:
  name: resolver
  namespace: shop
spec:
  selector: {app: resolver}
  ports:
    - {name: dns, port: 53, protocol: UDP, targetPort: dns}
    - {name: dns-tcp, port: 53, protocol: TCP, targetPort: dns-tcp}
