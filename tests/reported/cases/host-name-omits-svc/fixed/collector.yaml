apiVersion: apps/v1
kind: Deployment
metadata:
  name: collector
  namespace: logs
spec:
  selector:
    matchLabels:
      app: collector
  template:
    metadata:
      labels:
        app: collector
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
  name: collector
  namespace: logs
spec:
  selector:
    app: collector
  ports:
    - name: http
      port: 80
      targetPort: http
