apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: logs
  namespace: ops
spec:
  selector:
    matchLabels:
      app: logs
  template:
    metadata:
      labels:
        app: logs
    spec:
      containers:
        - name: logs
          image: registry.example/logs:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: logs
  namespace: ops
spec:
  internalTrafficPolicy: Local
  selector:
    app: logs
  ports:
    - name: http
      port: 80
      targetPort: http
