apiVersion: apps/v1
kind: Deployment
metadata:
  name: actions
  namespace: green
spec:
  selector:
    matchLabels:
      app: actions
  template:
    metadata:
      labels:
        app: actions
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: actions
  namespace: green
spec:
  selector:
    app: actions
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: actions
  namespace: green
spec:
  ingressClassName: nginx
  rules:
    - host: app.example.org
      http:
        paths:
          - path: /actions
            pathType: Prefix
            backend:
              service:
                name: actions
                port:
                  number: 80
