apiVersion: v1
kind: Node
metadata:
  name: solo
  labels:
    kubernetes.io/hostname: solo
    kubernetes.io/os: linux
    node-role.kubernetes.io/control-plane: ""
    node.kubernetes.io/exclude-from-external-load-balancers: ""
status:
  addresses:
    - type: InternalIP
      address: 192.168.40.11
  nodeInfo:
    kubeletVersion: v1.31.4
