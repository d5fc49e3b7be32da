apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-web
  labels:
    app.kubernetes.io/part-of: social
spec:
  replicas: 3
  selector:
    matchLabels:
      {{- include "common.matchLabels" . | nindent 6 }}
      app.kubernetes.io/component: web
  template:
    metadata:
      labels:
        {{- include "common.matchLabels" . | nindent 8 }}
        app.kubernetes.io/component: web
    spec:
      containers:
        - name: main
          image: registry.example.com/shop/app:1.4.2
          ports:
            - name: http
              containerPort: 3000
