apiVersion: v1
kind: Node
metadata:
  name: pine-1
  labels:
    kubernetes.io/hostname: pine-1
    kubernetes.io/os: linux
status:
  addresses:
    - type: InternalIP
      address: 192.168.40.11
  nodeInfo:
    kubeletVersion: v1.31.4
---
apiVersion: v1
kind: Node
metadata:
  name: pine-2
  labels:
    kubernetes.io/hostname: pine-2
    kubernetes.io/os: linux
status:
  addresses:
    - type: InternalIP
      address: 192.168.40.12
  nodeInfo:
    kubeletVersion: v1.31.4
---
apiVersion: v1
kind: Node
metadata:
  name: pine-3
  labels:
    kubernetes.io/hostname: pine-3
    kubernetes.io/os: linux
status:
  addresses:
    - type: InternalIP
      address: 192.168.40.13
  nodeInfo:
    kubeletVersion: v1.31.4
