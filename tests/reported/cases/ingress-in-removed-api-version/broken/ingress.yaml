apiVersion: networking.k8s.io/v1beta1
kind: Ingress
metadata:
  name: console
  namespace: nova
spec:
  rules:
    - host: app.example.org
      http:
        paths:
          - path: /
            backend:
              serviceName: console
              servicePort: 80
