apiVersion: v1
kind: Node
metadata:
  name: fir-w1
spec:
  podCIDR: 10.244.0.0/24
status:
  addresses:
    - type: InternalIP
      address: 10.31.4.21
