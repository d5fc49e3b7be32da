summary: >-
  The inventory asks for kube-proxy's userspace mode, which no longer exists.
family: kubespray
level: error
at:
  - inventory/fir/group_vars/k8s_cluster/k8s-cluster.yml:2
mentions: ["userspace"]
args: ["--kubespray-version", "2.26.0"]
source: https://github.com/kubernetes-sigs/kubespray/pull/3504
