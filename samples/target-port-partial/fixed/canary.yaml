apiVersion: apps/v1
kind: Deployment
metadata:
  name: canary
  namespace: shop
spec:
  selector:
    matchLabels:
      app: web
      track: canary
  template:
    metadata:
      labels:
        app: web
        track: canary
    spec:
      containers:
        - name: canary
          image: example.com/canary:1.0
          ports:
            - name: http
              containerPort: 8080
