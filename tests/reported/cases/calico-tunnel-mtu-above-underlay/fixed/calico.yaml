apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: calico-node
  namespace: kube-system
spec:
  selector:
    matchLabels:
      k8s-app: calico-node
  template:
    metadata:
      labels:
        k8s-app: calico-node
    spec:
      hostNetwork: true
      tolerations:
        - operator: Exists
      containers:
        - name: calico-node
          image: docker.io/calico/node:v3.28.2
          env:
            - name: IP_AUTODETECTION_METHOD
              value: interface=wg0
            - name: CALICO_IPV4POOL_IPIP
              value: Always
            - name: FELIX_IPINIPMTU
              value: "1400"
