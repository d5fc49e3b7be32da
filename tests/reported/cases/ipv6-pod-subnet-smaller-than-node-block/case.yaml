summary: >-
  An IPv6 pod subnet of /80 cannot be cut into the default /64 node blocks, so kubeadm refuses it.
family: addressing
level: error
at:
  - kubeadm.yaml:5
mentions: ["/80"]
source: https://github.com/kubernetes/kubernetes/issues/112367
