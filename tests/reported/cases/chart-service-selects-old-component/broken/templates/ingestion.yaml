apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-ingestion
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
      component: ingestion
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
        component: ingestion
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
          ports:
            - name: http
              containerPort: 8080
