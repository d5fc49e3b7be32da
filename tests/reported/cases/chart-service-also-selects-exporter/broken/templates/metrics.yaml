apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-metrics
spec:
  selector:
    matchLabels:
      app: cache
      role: metrics
  template:
    metadata:
      labels:
        app: cache
        role: metrics
    spec:
      containers:
        - name: exporter
          image: registry.example/exporter:1.4.0
          ports:
            - name: metrics
              containerPort: 9121
