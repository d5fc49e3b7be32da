apiVersion: v1
kind: Node
metadata:
  name: elm-w1
  labels:
    kubernetes.io/hostname: elm-w1
    kubernetes.io/os: linux
status:
  addresses:
    - type: InternalIP
      address: 10.30.4.21
  nodeInfo:
    kubeletVersion: v1.31.4
---
apiVersion: v1
kind: Node
metadata:
  name: elm-w2
  labels:
    kubernetes.io/hostname: elm-w2
    kubernetes.io/os: linux
status:
  addresses:
    - type: InternalIP
      address: 10.30.4.22
  nodeInfo:
    kubeletVersion: v1.31.4
