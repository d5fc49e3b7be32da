apiVersion: v1
kind: Service
metadata:
  name: db-peers
  namespace: shop
  annotations:
    service.alpha.kubernetes.io/tolerate-unready-endpoints: "true"
spec:
  clusterIP: None
  selector:
    app: db
  ports:
    - name: sql
      port: 5432
      targetPort: sql
