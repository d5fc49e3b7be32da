apiVersion: apps/v1
kind: Deployment
metadata:
  name: auth
  namespace: tools
spec:
  selector:
    matchLabels:
      app: auth
  template:
    metadata:
      labels:
        app: auth
    spec:
      containers:
        - name: main
          image: registry.example.com/shop/app:1.4.2
          ports:
            - name: http
              containerPort: 4180
---
apiVersion: v1
kind: Service
metadata:
  name: auth
  namespace: tools
spec:
  selector:
    app: auth
  ports:
    - name: http
      port: 4180
      targetPort: http
