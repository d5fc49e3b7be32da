summary: >-
  kube-proxy's clusterCIDR is the service range, so it masquerades every pod's connection to a
  Service and policies see node addresses.
family: kube-proxy
level: warning
at:
  - kubeadm.yaml:5
  - kubeadm.yaml:10
mentions: ["10.254.0.0/16"]
source: https://github.com/opsnull/follow-me-install-kubernetes-cluster/pull/194
