apiVersion: apps/v1
kind: Deployment
metadata:
  name: proxy
  namespace: edge
spec:
  selector:
    matchLabels: {app: proxy}
  template:
    metadata:
      labels: {app: proxy, istio: ingress}
    spec:
      containers:
        - name: proxy
          image: example.com/proxy:1.0
          ports:
            - {name: http, containerPort: 8080}
