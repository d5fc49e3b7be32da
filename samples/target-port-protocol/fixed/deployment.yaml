apiVersion: apps/v1
kind: Deployment
metadata:
  name: logs
  namespace: shop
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
          image: example.com/logs:1.0
          ports:
            - name: syslog
              containerPort: 5514
              protocol: UDP
            - name: syslog-tcp
              containerPort: 5514
