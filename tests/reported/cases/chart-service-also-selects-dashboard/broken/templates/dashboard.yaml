apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-dashboard
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
      component: dashboard
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
        component: dashboard
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
          ports:
            - name: http
              containerPort: 8700
