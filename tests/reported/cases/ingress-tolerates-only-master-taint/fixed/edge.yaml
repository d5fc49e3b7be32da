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
        node-role.kubernetes.io/control-plane: ""
      tolerations:
        - key: node-role.kubernetes.io/master
          effect: NoSchedule
        - key: node-role.kubernetes.io/control-plane
          effect: NoSchedule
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
  name: edge
  namespace: edge
spec:
  type: NodePort
  selector:
    app: edge
  ports:
    - name: http
      port: 80
      targetPort: http
