apiVersion: apps/v1
kind: Deployment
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
      containers:
        - name: edge
          image: registry.example/edge:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: edge-web
  namespace: edge
  labels:
    metallb.universe.tf/allow-shared-ip: edge
spec:
  type: LoadBalancer
  loadBalancerIP: 192.168.40.205
  selector:
    app: edge
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: v1
kind: Service
metadata:
  name: edge-alt
  namespace: edge
  labels:
    metallb.universe.tf/allow-shared-ip: edge
spec:
  type: LoadBalancer
  loadBalancerIP: 192.168.40.205
  selector:
    app: edge
  ports:
    - name: http
      port: 8080
      targetPort: http
