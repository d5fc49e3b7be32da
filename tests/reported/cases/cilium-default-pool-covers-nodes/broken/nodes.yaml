apiVersion: v1
kind: Node
metadata:
  name: fir-1
  labels:
    kubernetes.io/hostname: fir-1
    kubernetes.io/os: linux
status:
  addresses:
    - type: InternalIP
      address: 10.0.0.11
  nodeInfo:
    kubeletVersion: v1.31.4
---
apiVersion: v1
kind: Node
metadata:
  name: fir-2
  labels:
    kubernetes.io/hostname: fir-2
    kubernetes.io/os: linux
status:
  addresses:
    - type: InternalIP
      address: 10.0.1.12
  nodeInfo:
    kubeletVersion: v1.31.4
