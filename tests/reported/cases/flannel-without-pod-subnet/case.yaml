summary: >-
  The kubeadm file names no pod subnet, so nodes get no podCIDR and flannel cannot start.
family: addressing
level: warning
at:
  - kubeadm.yaml:4
  - kubeadm.yaml:5
  - kubeadm.yaml:6
  - kube-flannel.yml:18
mentions: ["podSubnet"]
source: https://github.com/samsung-cnct/cluster-api-provider-ssh/pull/45
