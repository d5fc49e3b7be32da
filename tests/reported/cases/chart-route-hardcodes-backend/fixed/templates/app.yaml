apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-proxy-public
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}-proxy-public
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-proxy-public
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
  name: {{ .Release.Name }}-proxy-public
spec:
  selector:
    app: {{ .Release.Name }}-proxy-public
  ports:
    - name: http
      port: 80
      targetPort: http
