apiVersion: apps/v1
kind: Deployment
metadata:
  name: mail-api
spec:
  selector:
    matchLabels:
      app: mail-api
  template:
    metadata:
      labels:
        app: mail-api
    spec:
      containers:
        - name: main
          image: registry.example.com/shop/app:1.4.2
          ports:
            - name: http
              containerPort: 3000
---
apiVersion: v1
kind: Service
metadata:
  name: mail-api
spec:
  selector:
    app: mail-api
  ports:
    - name: http
      port: 3000
      targetPort: http
