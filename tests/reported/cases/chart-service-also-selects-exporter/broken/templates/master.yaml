apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Release.Name }}-master
spec:
  serviceName: {{ .Release.Name }}
  selector:
    matchLabels:
      app: cache
      role: master
  template:
    metadata:
      labels:
        app: cache
        role: master
    spec:
      containers:
        - name: redis
          image: registry.example/redis:1.4.0
          ports:
            - name: redis
              containerPort: 6379
