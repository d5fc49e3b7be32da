apiVersion: apps/v1
kind: Deployment
metadata:
  name: scanner
  namespace: shop
spec:
  selector:
    matchLabels:
      app: scanner
  template:
    metadata:
      labels:
        app: scanner
    spec:
      hostNetwork: true
      containers:
        - name: scanner
          image: registry.example/scanner:1.4.0
          env:
            - name: CATALOG_URL
              value: http://catalog:5000
