summary: >-
  The service range has a typo, so the API server refuses the DNS Service's fixed address.
family: addressing
level: error
at:
  - kubeadm.yaml:6
  - dns.yaml:28
mentions: ["192.168.100.13"]
source: https://github.com/kubernetes/kubernetes/issues/37829
