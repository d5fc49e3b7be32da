apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
spec:
  parentRefs:
    - name: public
      namespace: gateways
  hostnames: [app.example.org]
  rules:
    - backendRefs:
        - name: shop
          port: 80
