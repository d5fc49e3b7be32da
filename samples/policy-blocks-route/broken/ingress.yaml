apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: api, namespace: shop}
spec:
  ingressClassName: nginx
  defaultBackend:
    service:
      name: api
      port: {number: 80}
