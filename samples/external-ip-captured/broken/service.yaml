apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  externalIPs: [192.168.4.21]
  selector: {app: web}
  ports:
    - port: 80
