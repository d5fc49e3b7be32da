summary: >-
  kubeadm hands out node blocks from 10.224.0.0/16 while flannel keeps its stock network, so
  flannel crashes on every node.
family: addressing
level: error
at:
  - kubeadm.yaml:5
  - kube-flannel.yml:18
mentions: ["10.224.0.0/16", "10.244.0.0/16"]
source: https://github.com/flannel-io/flannel/issues/1983
