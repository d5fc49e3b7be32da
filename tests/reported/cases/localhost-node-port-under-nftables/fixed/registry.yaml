apiVersion: apps/v1
kind: Deployment
metadata:
  name: registry
  namespace: airgap
spec:
  selector:
    matchLabels:
      app: registry
  template:
    metadata:
      labels:
        app: registry
    spec:
      containers:
        - name: registry
          image: registry.example/registry:1.4.0
          ports:
            - name: http
              containerPort: 5000
---
apiVersion: v1
kind: Service
metadata:
  name: registry
  namespace: airgap
spec:
  type: NodePort
  selector:
    app: registry
  ports:
    - port: 5000
      nodePort: 31999
