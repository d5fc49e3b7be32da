apiVersion: apps/v1
kind: Deployment
metadata:
  name: genes
  namespace: lab
spec:
  selector:
    matchLabels:
      app: genes
  template:
    metadata:
      labels:
        app: genes
    spec:
      nodeSelector:
        workload: genes
      tolerations:
        - {key: workload, value: genes, effect: NoSchedule}
      containers:
        - name: main
          image: registry.example.com/shop/app:1.4.2
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: TRACE_URL
              value: http://agent.obs.svc:8126
