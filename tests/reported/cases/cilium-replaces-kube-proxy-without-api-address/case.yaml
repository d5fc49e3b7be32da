summary: >-
  There is no kube-proxy and Cilium is not told the API server's address, so it waits for the
  ClusterIP that only it could make work.
family: kube-proxy
level: warning
at:
  - kubeadm.yaml:4
  - cilium.yaml:10
  - cilium.yaml:15
  - cilium.yaml:16
mentions: ["k8sServiceHost"]
source: https://github.com/rancher/rke2/issues/4862
