apiVersion: apps/v1
kind: Deployment
metadata:
  name: wiki
  namespace: tools
spec:
  selector:
    matchLabels:
      app: wiki
  template:
    metadata:
      labels:
        app: wiki
    spec:
      containers:
        - name: main
          image: registry.example.com/shop/app:1.4.2
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: wiki
  namespace: tools
spec:
  selector:
    app: wiki
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: wiki
  namespace: tools
  annotations:
    nginx.ingress.kubernetes.io/auth-url: http://auth:4180/oauth2/auth
spec:
  ingressClassName: nginx
  rules:
    - host: wiki.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: wiki
                port:
                  name: http
