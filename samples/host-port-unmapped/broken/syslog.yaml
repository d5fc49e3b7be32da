apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: syslog
  namespace: logs
spec:
  selector:
    matchLabels: {app: syslog}
  template:
    metadata:
      labels: {app: syslog}
    spec:
      containers:
        - name: syslog
          image: example.com/syslog:1
          ports:
            - containerPort: 5140
              hostPort: 514
