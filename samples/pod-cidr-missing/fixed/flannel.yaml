apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: flannel
  namespace: kube-system
spec:
  selector:
    matchLabels: {app: flannel}
  template:
    metadata:
      labels: {app: flannel}
    spec:
      hostNetwork: true
      containers:
        - name: kube-flannel
          image: ghcr.io/flannel-io/flannel:v0.26.7
          args: [--ip-masq, --kube-subnet-mgr]
