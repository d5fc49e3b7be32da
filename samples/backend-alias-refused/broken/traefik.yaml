apiVersion: apps/v1
kind: Deployment
metadata:
  name: traefik
  namespace: edge
spec:
  selector:
    matchLabels: {app: traefik}
  template:
    metadata:
      labels: {app: traefik}
    spec:
      containers:
        - name: controller
          image: traefik:v3.3
          args:
            - --providers.kubernetesingress
