summary: >-
  Every kubelet registered the address of the NAT interface, so the nodes cannot be told apart.
family: addressing
level: error
at:
  - nodes.yaml:10
  - nodes.yaml:21
mentions: ["10.0.2.15"]
source: https://github.com/k3s-io/k3s/issues/72
