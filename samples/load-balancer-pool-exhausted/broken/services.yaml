apiVersion: v1
kind: Service
metadata:
  name: web
  namespace: shop
spec:
  selector:
    app: web
  ports:
    - port: 80
      targetPort: http
  type: LoadBalancer
---
apiVersion: v1
kind: Service
metadata:
  name: git
  namespace: shop
spec:
  selector:
    app: git
  ports:
    - port: 22
      targetPort: http
  type: LoadBalancer
