apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-broker
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}-broker
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-broker
    spec:
      containers:
        - name: app
          image: registry.example/app:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-broker
spec:
  selector:
    app: {{ .Release.Name }}-broker
  ports:
    - name: http
      port: {{ .Values.brokerPort }}
      targetPort: http
