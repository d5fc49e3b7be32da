apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-server
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}-server
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-server
    spec:
      containers:
        - name: app
          image: registry.example/app:1.4.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: BROKER
              value: {{ .Release.Name }}-broker.default.svc.cluster.local:9092
