apiVersion: apps/v1
kind: Deployment
metadata:
  name: broker
  namespace: shop
spec:
  selector:
    matchLabels: {app: broker}
  template:
    metadata:
      labels: {app: broker}
    spec:
      containers:
        - name: broker
          image: example.com/broker:1
          args: [--bootstrap=broker:9092]
          ports:
            - containerPort: 9092
---
apiVersion: v1
kind: Service
metadata:
  name: broker
  namespace: shop
spec:
  selector: {app: broker}
  ports:
    - port: 9092
