apiVersion: v1
kind: Node
metadata:
  name: box1
spec:
  podCIDR: 10.244.1.0/24
status:
  addresses:
    - type: InternalIP
      address: 192.168.56.11
---
apiVersion: v1
kind: Node
metadata:
  name: box2
spec:
  podCIDR: 10.244.2.0/24
status:
  addresses:
    - type: InternalIP
      address: 192.168.56.12
