apiVersion: apps/v1
kind: Deployment
metadata:
  name: portal
  namespace: web
spec:
  selector:
    matchLabels:
      app: portal
  template:
    metadata:
      labels:
        app: portal
    spec:
      containers:
        - name: portal
          image: registry.example/portal:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: portal
  namespace: web
spec:
  type: LoadBalancer
  selector:
    app: portal
  ports:
    - name: http
      port: 80
      targetPort: http
