apiVersion: apps/v1
kind: Deployment
metadata:
  name: store
  namespace: front
spec:
  selector:
    matchLabels:
      app: store
  template:
    metadata:
      labels:
        app: store
    spec:
      containers:
        - name: store
          image: registry.example/store:1.4.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: WAREHOUSE_URL
              value: http://warehouse.stock.svc.cluster.local:14001/restock
