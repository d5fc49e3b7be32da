apiVersion: v1
kind: Endpoints
metadata:
  name: db
  namespace: shop
subsets:
  - addresses:
      - ip: 192.0.2.40
    ports:
      - name: sql
        port: 5432
