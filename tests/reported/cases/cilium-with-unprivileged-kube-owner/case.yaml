summary: >-
  The CNI folder belongs to kube, so Cilium's init container cannot copy its binary there.
family: kubespray
level: warning
at:
  - inventory/fir/group_vars/k8s_cluster/k8s-cluster.yml:1
  - inventory/fir/group_vars/k8s_cluster/k8s-cluster.yml:2
mentions: ["kube_owner"]
args: ["--kubespray-version", "2.28.0"]
source: https://github.com/kubernetes-sigs/kubespray/issues/12276
