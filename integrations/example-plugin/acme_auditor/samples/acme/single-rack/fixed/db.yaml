apiVersion: apps/v1
kind: Deployment
metadata: {name: db, namespace: shop}
spec:
  selector:
    matchLabels: {app: db}
  template:
    metadata:
      labels: {app: db}
    spec:
      nodeSelector: {disk: ssd}
      containers:
        - {name: db, image: example.com/db:1}
