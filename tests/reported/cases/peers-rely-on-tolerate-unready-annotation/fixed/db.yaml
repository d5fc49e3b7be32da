apiVersion: v1
kind: Service
metadata:
  name: roach
  namespace: db
  annotations:
    service.alpha.kubernetes.io/tolerate-unready-endpoints: "true"
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    app: roach
  ports:
    - name: http
      port: 26257
      targetPort: http
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: roach
  namespace: db
spec:
  serviceName: roach
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app: roach
  template:
    metadata:
      labels:
        app: roach
    spec:
      containers:
        - name: roach
          image: registry.example/roach:1.4.0
          ports:
            - name: http
              containerPort: 26257
          args:
            - start
            - --join=roach-0.roach,roach-1.roach,roach-2.roach
          readinessProbe:
            httpGet:
              path: /health?ready=1
              port: http
