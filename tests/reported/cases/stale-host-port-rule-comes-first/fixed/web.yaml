apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: web
  namespace: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: web
          image: registry.example/web:1.4.0
          ports:
            - name: http
              containerPort: 80
              hostPort: 80
