apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-auth-proxy
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}-auth-proxy
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-auth-proxy
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-auth-proxy
spec:
  selector:
    app: {{ .Release.Name }}-auth-proxy
  ports:
    - name: http
      port: 80
      targetPort: http
