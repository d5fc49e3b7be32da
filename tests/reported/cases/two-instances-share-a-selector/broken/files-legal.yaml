apiVersion: apps/v1
kind: Deployment
metadata:
  name: files-legal
  namespace: office
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: files
      app.kubernetes.io/instance: files-legal
  template:
    metadata:
      labels:
        app.kubernetes.io/name: files
        app.kubernetes.io/instance: files-legal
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
  name: files-legal
  namespace: office
spec:
  selector:
    app.kubernetes.io/name: files
  ports:
    - name: http
      port: 80
      targetPort: http
