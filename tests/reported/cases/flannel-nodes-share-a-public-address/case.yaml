summary: >-
  flannel chose the NAT interface, which has the same address on every virtual machine, so no tunnel
  leads to another node.
family: cni
level: error
at:
  - nodes.yaml:7
  - nodes.yaml:21
mentions: ["10.0.2.15"]
source: https://github.com/flannel-io/flannel/issues/98
