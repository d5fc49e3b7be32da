apiVersion: apps/v1
kind: Deployment
metadata:
  name: traefik
  namespace: traefik
spec:
  selector:
    matchLabels:
      app: traefik
  template:
    metadata:
      labels:
        app: traefik
    spec:
      containers:
        - name: traefik
          image: docker.io/traefik:v3.0.0
          ports:
            - name: http
              containerPort: 8000
          args: [--providers.kubernetescrd, --providers.kubernetesingress]
