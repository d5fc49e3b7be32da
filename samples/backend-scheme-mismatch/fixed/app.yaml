apiVersion: apps/v1
kind: Deployment
metadata:
  name: console
spec:
  selector:
    matchLabels:
      app: console
  template:
    metadata:
      labels:
        app: console
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
          ports:
            - name: https
              containerPort: 8443
          readinessProbe:
            httpGet: {path: /, port: https, scheme: HTTPS}
---
apiVersion: v1
kind: Service
metadata:
  name: console
spec:
  selector:
    app: console
  ports:
    - name: https
      port: 443
      targetPort: https
