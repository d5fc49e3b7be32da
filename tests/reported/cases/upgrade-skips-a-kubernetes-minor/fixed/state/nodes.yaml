apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      kubernetes.io/hostname: cp1
      kubernetes.io/os: linux
    name: cp1
  spec:
    podCIDR: 10.244.11.0/24
  status:
    addresses:
    - address: 192.168.40.11
      type: InternalIP
    nodeInfo:
      kubeletVersion: v1.29.5
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      kubernetes.io/hostname: w1
      kubernetes.io/os: linux
    name: w1
  spec:
    podCIDR: 10.244.21.0/24
  status:
    addresses:
    - address: 192.168.40.21
      type: InternalIP
    nodeInfo:
      kubeletVersion: v1.29.5
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      kubernetes.io/hostname: w2
      kubernetes.io/os: linux
    name: w2
  spec:
    podCIDR: 10.244.22.0/24
  status:
    addresses:
    - address: 192.168.40.22
      type: InternalIP
    nodeInfo:
      kubeletVersion: v1.29.5
- apiVersion: v1
  kind: Node
  metadata:
    labels:
      kubernetes.io/hostname: w3
      kubernetes.io/os: linux
    name: w3
  spec:
    podCIDR: 10.244.23.0/24
  status:
    addresses:
    - address: 192.168.40.23
      type: InternalIP
    nodeInfo:
      kubeletVersion: v1.29.5
kind: List
metadata:
  resourceVersion: ""
