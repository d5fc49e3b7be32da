apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  externalIPs: [192.168.4.200]
  selector: {app: web}
  ports:
    - port: 80
