apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: compress
  namespace: shop
spec:
  compress: {}
---
apiVersion: traefik.io/v1alpha1
kind: IngressRoute
metadata:
  name: shop
  namespace: shop
spec:
  routes:
    - match: Host(`shop.example.com`)
      middlewares:
        - name: compres
      services:
        - {name: shop, port: 80}
