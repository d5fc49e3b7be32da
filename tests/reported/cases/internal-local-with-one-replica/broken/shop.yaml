apiVersion: apps/v1
kind: Deployment
metadata:
  name: advice
  namespace: shop
spec:
  replicas: 1
  selector:
    matchLabels:
      app: advice
  template:
    metadata:
      labels:
        app: advice
    spec:
      nodeSelector:
        kubernetes.io/hostname: pine-1
      containers:
        - name: advice
          image: registry.example/advice:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: advice
  namespace: shop
spec:
  internalTrafficPolicy: Local
  selector:
    app: advice
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: front
  namespace: shop
spec:
  replicas: 3
  selector:
    matchLabels:
      app: front
  template:
    metadata:
      labels:
        app: front
    spec:
      containers:
        - name: front
          image: registry.example/front:1.4.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: ADVICE_URL
              value: http://advice
