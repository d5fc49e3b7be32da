apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}
      component: router
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
        component: router
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
          ports:
            - name: grpc
              containerPort: 50051
