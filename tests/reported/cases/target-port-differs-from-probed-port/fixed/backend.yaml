apiVersion: apps/v1
kind: Deployment
metadata:
  name: fallback
  namespace: ingress
spec:
  selector:
    matchLabels:
      app: fallback
  template:
    metadata:
      labels:
        app: fallback
    spec:
      containers:
        - name: fallback
          image: registry.example/fallback:1.4.0
          ports:
            - name: http
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: fallback
  namespace: ingress
spec:
  selector:
    app: fallback
  ports:
    - port: 80
      targetPort: 8080
