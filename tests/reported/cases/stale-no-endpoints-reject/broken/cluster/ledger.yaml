apiVersion: apps/v1
kind: Deployment
metadata:
  name: ledger
  namespace: books
spec:
  selector:
    matchLabels:
      app: ledger
  template:
    metadata:
      labels:
        app: ledger
    spec:
      containers:
        - name: ledger
          image: registry.example/ledger:1.4.0
          ports:
            - name: http
              containerPort: 8080
---
apiVersion: v1
kind: Service
metadata:
  name: ledger
  namespace: books
spec:
  clusterIP: 10.96.4.20
  selector:
    app: ledger
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: ledger-x4k2p
  namespace: books
  labels:
    kubernetes.io/service-name: ledger
    endpointslice.kubernetes.io/managed-by: endpointslice-controller.k8s.io
addressType: IPv4
ports:
  - {name: http, port: 8080, protocol: TCP}
endpoints:
  - addresses: [10.244.1.31]
    conditions: {ready: true}
    nodeName: oak-1
