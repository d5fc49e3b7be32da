apiVersion: apps/v1
kind: Deployment
metadata:
  name: console
  namespace: nova
spec:
  selector:
    matchLabels:
      app: console
  template:
    metadata:
      labels:
        app: console
    spec:
      containers:
        - name: console
          image: registry.example/console:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: console
  namespace: nova
spec:
  selector:
    app: console
  ports:
    - name: http
      port: 80
      targetPort: http
