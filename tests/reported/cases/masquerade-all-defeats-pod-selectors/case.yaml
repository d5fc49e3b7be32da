summary: >-
  kube-proxy masquerades all Service traffic, so a policy that admits pods by label sees a node's
  address and drops calls from other nodes.
family: kube-proxy
level: warning
at:
  - inventory/elm/group_vars/k8s_cluster/k8s-cluster.yml:2
mentions: ["masquerade"]
source: https://github.com/kubernetes-sigs/kubespray/issues/1012
