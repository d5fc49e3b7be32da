summary: >-
  Nodes pull images from a node port on 127.0.0.1, which kube-proxy does not serve in nftables
  mode.
family: kube-proxy
level: warning
at:
  - kubeadm.yaml:10
  - registry.yaml:33
  - app.yaml:17
mentions: ["31999"]
source: https://github.com/k0sproject/k0s/issues/5760
