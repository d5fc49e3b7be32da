apiVersion: apps/v1
kind: Deployment
metadata:
  name: reels
spec:
  selector:
    matchLabels:
      app: reels
  template:
    metadata:
      labels:
        app: reels
    spec:
      containers:
        - name: reels
          image: registry.example/reels:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: reels
  labels:
    app: reels
spec:
  selector:
    app: reels
  ports:
    - name: http
      port: 80
      targetPort: http
