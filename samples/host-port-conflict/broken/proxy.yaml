apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: proxy
  namespace: shop
spec:
  selector:
    matchLabels:
      app: proxy
  template:
    metadata:
      labels:
        app: proxy
    spec:
      containers:
        - name: proxy
          image: example.com/proxy:1.0
          ports:
            - name: http
              containerPort: 8080
              hostPort: 8080
