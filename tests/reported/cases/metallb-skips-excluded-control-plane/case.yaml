summary: >-
  MetalLB 0.14 no longer announces from nodes with kubeadm's exclusion label, and the only node
  has it.
family: upgrade
level: warning
at:
  - nodes.yaml:9
  - metallb.yaml:43
  - metallb.yaml:47
  - metallb.yaml:48
  - portal.yaml:28
mentions: ["exclude-from-external-load-balancers"]
source: https://github.com/metallb/metallb/issues/2274
