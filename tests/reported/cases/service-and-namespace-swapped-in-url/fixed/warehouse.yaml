apiVersion: apps/v1
kind: Deployment
metadata:
  name: warehouse
  namespace: stock
spec:
  selector:
    matchLabels:
      app: warehouse
  template:
    metadata:
      labels:
        app: warehouse
    spec:
      containers:
        - name: warehouse
          image: registry.example/warehouse:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: warehouse
  namespace: stock
spec:
  selector:
    app: warehouse
  ports:
    - name: http
      port: 14001
      targetPort: http
