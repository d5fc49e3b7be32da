apiVersion: v1
kind: Service
metadata:
  name: db
  namespace: shop
spec:
  selector:
    team: accounts
  ports:
    - name: sql
      port: 5432
