apiVersion: apps/v1
kind: Deployment
metadata:
  name: hub
  namespace: hub
spec:
  selector:
    matchLabels:
      app: hub
  template:
    metadata:
      labels:
        app: hub
    spec:
      containers:
        - name: hub
          image: registry.example/hub:1.4.0
          ports:
            - name: http
              containerPort: 8080
            - name: metrics
              containerPort: 9464
---
apiVersion: v1
kind: Service
metadata:
  name: hub
  namespace: hub
  labels:
    app: hub
spec:
  selector:
    app: hub
  ports:
    - name: http
      port: 8080
    - name: metrics
      port: 9464
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: hub
  namespace: hub
spec:
  selector:
    matchLabels:
      app: hub
  endpoints:
    - port: metrics
