apiVersion: apps/v1
kind: Deployment
metadata:
  name: hole
  namespace: dns
spec:
  selector:
    matchLabels:
      app: hole
  template:
    metadata:
      labels:
        app: hole
    spec:
      containers:
        - name: hole
          image: registry.example/hole:1.4.0
          ports:
            - name: dns-tcp
              containerPort: 53
            - name: dns-udp
              containerPort: 53
              protocol: UDP
---
apiVersion: v1
kind: Service
metadata:
  name: hole-tcp
  namespace: dns
  annotations:
    metallb.universe.tf/allow-shared-ip: hole
spec:
  type: LoadBalancer
  loadBalancerIP: 192.168.40.205
  externalTrafficPolicy: Local
  selector:
    app: hole
  ports:
    - port: 53
      protocol: TCP
      targetPort: dns-tcp
---
apiVersion: v1
kind: Service
metadata:
  name: hole-udp
  namespace: dns
  annotations:
    metallb.universe.tf/allow-shared-ip: hole
spec:
  type: LoadBalancer
  loadBalancerIP: 192.168.40.205
  externalTrafficPolicy: Local
  selector:
    app: hole
  ports:
    - port: 53
      protocol: UDP
      targetPort: dns-udp
