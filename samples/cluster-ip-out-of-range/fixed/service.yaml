apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  clusterIP: 10.233.0.50
  selector:
    app: web
  ports:
    - name: http
      port: 80
      targetPort: http
