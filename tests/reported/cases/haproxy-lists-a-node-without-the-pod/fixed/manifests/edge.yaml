apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: edge
  namespace: edge
spec:
  selector:
    matchLabels:
      app: edge
  template:
    metadata:
      labels:
        app: edge
    spec:
      nodeSelector:
        role: edge
      containers:
        - name: main
          image: registry.example.com/shop/app:1.4.2
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: edge
  namespace: edge
spec:
  type: NodePort
  externalTrafficPolicy: Local
  selector:
    app: edge
  ports:
    - name: http
      port: 80
      targetPort: http
      nodePort: 30080
