apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  selector:
    app.kubernetes.io/name: web
    app.kubernetes.io/port-of: shop
  ports:
    - name: http
      port: 80
      targetPort: http
