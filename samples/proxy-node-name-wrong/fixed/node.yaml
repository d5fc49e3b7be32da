apiVersion: v1
kind: Node
metadata:
  name: worker1
spec:
  podCIDR: 10.244.0.0/24
status:
  addresses:
    - type: InternalIP
      address: 10.0.0.11
