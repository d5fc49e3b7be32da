summary: >-
  Cilium ignores kubeadm's pod subnet and cuts node blocks from its own default 10.0.0.0/8; the
  first ones are the nodes' network, which it takes over.
family: addressing
level: warning
at:
  - kubeadm.yaml:5
  - nodes.yaml:11
  - nodes.yaml:25
  - cilium.yaml:10
  - cilium.yaml:15
  - cilium.yaml:16
  - cilium.yaml:17
mentions: ["10.0.0.0/8"]
source: https://github.com/cilium/cilium/issues/42383
