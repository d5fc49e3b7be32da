apiVersion: apps/v1
kind: Deployment
metadata:
  name: updater
  namespace: cd
spec:
  selector:
    matchLabels:
      app: updater
  template:
    metadata:
      labels:
        app: updater
    spec:
      containers:
        - name: updater
          image: registry.example/updater:1.4.0
          ports:
            - name: http
              containerPort: 8080
            - name: webhook
              containerPort: 8082
---
apiVersion: v1
kind: Service
metadata:
  name: updater-metrics
  namespace: cd
spec:
  selector:
    app: updater
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: v1
kind: Service
metadata:
  name: updater-webhook
  namespace: cd
spec:
  selector:
    app: updater
  ports:
    - name: webhook
      port: 8082
      targetPort: webhook
