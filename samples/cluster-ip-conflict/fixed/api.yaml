apiVersion: v1
kind: Service
metadata:
  name: api
  namespace: shop
spec:
  clusterIP: 10.96.0.50
  selector:
    app: api
  ports:
    - name: http
      port: 80
      targetPort: http
