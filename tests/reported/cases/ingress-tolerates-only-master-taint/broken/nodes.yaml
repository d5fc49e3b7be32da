apiVersion: v1
kind: Node
metadata:
  name: cp-1
  labels:
    kubernetes.io/hostname: cp-1
    kubernetes.io/os: linux
    node-role.kubernetes.io/control-plane: ""
spec:
  taints:
    - key: node-role.kubernetes.io/control-plane
      effect: NoSchedule
status:
  addresses:
    - type: InternalIP
      address: 192.168.40.11
  nodeInfo:
    kubeletVersion: v1.25.4
---
apiVersion: v1
kind: Node
metadata:
  name: w-1
  labels:
    kubernetes.io/hostname: w-1
    kubernetes.io/os: linux
status:
  addresses:
    - type: InternalIP
      address: 192.168.40.21
  nodeInfo:
    kubeletVersion: v1.25.4
