apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  ipFamilyPolicy: RequireDualStack
  selector: {app: web}
  ports:
    - port: 80
