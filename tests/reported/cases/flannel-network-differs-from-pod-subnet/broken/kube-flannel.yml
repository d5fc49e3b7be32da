apiVersion: v1
kind: ConfigMap
metadata:
  name: kube-flannel-cfg
  namespace: kube-flannel
data:
  cni-conf.json: |
    {
      "name": "cbr0",
      "cniVersion": "0.3.1",
      "plugins": [
        {"type": "flannel", "delegate": {"hairpinMode": true, "isDefaultGateway": true}},
        {"type": "portmap", "capabilities": {"portMappings": true}}
      ]
    }
  net-conf.json: |
    {
      "Network": "10.244.0.0/16",
      "Backend": {"Type": "vxlan"}
    }
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kube-flannel
  namespace: kube-flannel
spec:
  selector:
    matchLabels:
      app: kube-flannel
  template:
    metadata:
      labels:
        app: kube-flannel
    spec:
      hostNetwork: true
      tolerations:
        - operator: Exists
      containers:
        - name: kube-flannel
          image: docker.io/flannel/flannel:v0.25.6
          args: [--ip-masq, --kube-subnet-mgr]
