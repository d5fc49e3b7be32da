apiVersion: v1
kind: Service
metadata:
  name: db-peers
  namespace: shop
spec:
  clusterIP: None
  selector:
    app: db
  ports:
    - name: sql
      port: 5432
      targetPort: sql
