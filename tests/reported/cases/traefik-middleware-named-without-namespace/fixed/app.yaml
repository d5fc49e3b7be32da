apiVersion: apps/v1
kind: Deployment
metadata:
  name: docs
  namespace: web
spec:
  selector:
    matchLabels:
      app: docs
  template:
    metadata:
      labels:
        app: docs
    spec:
      containers:
        - name: docs
          image: registry.example/docs:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: docs
  namespace: web
spec:
  selector:
    app: docs
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: traefik.io/v1alpha1
kind: Middleware
metadata:
  name: strip
  namespace: web
spec:
  stripPrefix:
    prefixes: [/docs]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: docs
  namespace: web
  annotations:
    traefik.ingress.kubernetes.io/router.middlewares: web-strip@kubernetescrd
spec:
  ingressClassName: traefik
  rules:
    - host: app.example.org
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: docs
                port:
                  number: 80
