apiVersion: apps/v1
kind: Deployment
metadata:
  name: shipper
  namespace: logs
spec:
  selector:
    matchLabels:
      app: shipper
  template:
    metadata:
      labels:
        app: shipper
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
          env:
            - name: COLLECTOR_HOST
              value: collector.logs.svc.cluster.local
