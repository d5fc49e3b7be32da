apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  ipFamilyPolicy: PreferDualStack
  selector: {app: web}
  ports:
    - port: 80
