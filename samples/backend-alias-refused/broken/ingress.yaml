apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: shop
spec:
  type: ExternalName
  externalName: shop.example.net
  ports:
    - {name: web, port: 80}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  namespace: shop
spec:
  rules:
    - host: shop.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: shop
                port: {name: web}
