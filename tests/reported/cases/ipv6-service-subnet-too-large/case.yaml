summary: >-
  The IPv6 service range is a /64, more than the API server can allocate from, so it does not
  start.
family: addressing
level: error
at:
  - kubeadm.yaml:6
mentions: ["2001:db8:c5::/64"]
source: https://github.com/kubernetes/kubernetes/issues/93446
