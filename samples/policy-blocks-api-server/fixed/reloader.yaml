apiVersion: apps/v1
kind: Deployment
metadata: {name: reloader, namespace: shop}
spec:
  selector:
    matchLabels: {app: reloader}
  template:
    metadata:
      labels: {app: reloader}
    spec:
      serviceAccountName: reloader
      containers:
        - name: reloader
          image: example.com/reloader:1.0
