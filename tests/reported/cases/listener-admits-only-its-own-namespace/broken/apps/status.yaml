apiVersion: apps/v1
kind: Deployment
metadata:
  name: status
  namespace: status
spec:
  selector:
    matchLabels:
      app: status
  template:
    metadata:
      labels:
        app: status
    spec:
      containers:
        - name: status
          image: registry.example/status:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: status
  namespace: status
spec:
  selector:
    app: status
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: status
  namespace: status
spec:
  parentRefs:
    - name: public
      namespace: gateway
  rules:
    - backendRefs:
        - name: status
          port: 80
