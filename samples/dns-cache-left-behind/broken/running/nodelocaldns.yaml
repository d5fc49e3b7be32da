apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: nodelocaldns
  namespace: kube-system
spec:
  selector:
    matchLabels:
      k8s-app: node-local-dns
  template:
    metadata:
      labels:
        k8s-app: node-local-dns
    spec:
      containers:
        - name: nodelocaldns
          image: example.com/k8s-dns-node-cache:1.25.0
          args: [-localip, 169.254.25.10]
