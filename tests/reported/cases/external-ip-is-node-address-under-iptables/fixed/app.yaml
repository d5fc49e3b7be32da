apiVersion: apps/v1
kind: Deployment
metadata:
  name: panel
  namespace: ops
spec:
  selector:
    matchLabels:
      app: panel
  template:
    metadata:
      labels:
        app: panel
    spec:
      containers:
        - name: panel
          image: registry.example/panel:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: panel
  namespace: ops
spec:
  externalIPs:
    - 192.168.40.11
  selector:
    app: panel
  ports:
    - name: http
      port: 80
      targetPort: http
