apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: db-1
  namespace: shop
  labels:
    kubernetes.io/service-name: db
addressType: FQDN
ports:
  - name: sql
    port: 5432
endpoints:
  - addresses: [db.example.com]
