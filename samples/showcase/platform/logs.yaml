apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: logs
  namespace: platform
spec:
  selector:
    matchLabels:
      app: logs
  template:
    metadata:
      labels:
        app: logs
    spec:
      nodeSelector:
        pool: general
      containers:
        - name: logs
          image: example.com/logs:1.0
          ports:
            - name: syslog
              containerPort: 5514
              protocol: UDP
            - name: syslog-tcp
              containerPort: 5514
---
apiVersion: v1
kind: Service
metadata:
  name: logs
  namespace: platform
spec:
  type: NodePort
  externalTrafficPolicy: Local
  selector:
    app: logs
  ports:
    - name: syslog
      port: 514
      protocol: UDP
      targetPort: syslog
