apiVersion: v1
kind: Service
metadata:
  name: db-peers
  namespace: shop
spec:
  publishNotReadyAddresses: true
  clusterIP: None
  selector:
    app: db
  ports:
    - name: sql
      port: 5432
      targetPort: sql
