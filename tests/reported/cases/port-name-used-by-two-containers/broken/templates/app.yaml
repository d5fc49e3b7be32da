apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
          ports:
            - name: pr-metrics
              containerPort: 9091
        - name: attacher
          image: registry.example/attacher:4.6.0
          ports:
            - name: pr-metrics
              containerPort: 9095
