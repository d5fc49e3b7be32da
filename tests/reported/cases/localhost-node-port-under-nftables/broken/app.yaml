apiVersion: apps/v1
kind: Deployment
metadata:
  name: notes
  namespace: apps
spec:
  selector:
    matchLabels:
      app: notes
  template:
    metadata:
      labels:
        app: notes
    spec:
      containers:
        - name: notes
          image: 127.0.0.1:31999/notes:2.0
          ports:
            - name: http
              containerPort: 8080
