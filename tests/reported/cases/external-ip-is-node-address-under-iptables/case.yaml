summary: >-
  A node's address as an external IP is harmless in iptables mode.
family: kube-proxy
source: https://github.com/kubernetes/kubernetes/issues/75290
