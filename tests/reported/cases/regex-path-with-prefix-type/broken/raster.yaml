apiVersion: apps/v1
kind: Deployment
metadata:
  name: raster
  namespace: maps
spec:
  selector:
    matchLabels:
      app: raster
  template:
    metadata:
      labels:
        app: raster
    spec:
      containers:
        - name: raster
          image: registry.example/raster:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: raster
  namespace: maps
spec:
  selector:
    app: raster
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: raster
  namespace: maps
  annotations:
    nginx.ingress.kubernetes.io/use-regex: "true"
    nginx.ingress.kubernetes.io/rewrite-target: /$2
spec:
  ingressClassName: nginx
  rules:
    - host: app.example.org
      http:
        paths:
          - path: /raster(/|$)(.*)
            pathType: Prefix
            backend:
              service:
                name: raster
                port:
                  number: 80
