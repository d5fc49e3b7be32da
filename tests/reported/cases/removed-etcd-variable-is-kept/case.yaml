summary: >-
  The inventory still sets etcd_kubeadm_enabled, which kubespray now refuses.
family: upgrade
level: error
at:
  - inventory/fir/group_vars/k8s_cluster/k8s-cluster.yml:2
mentions: ["etcd_kubeadm_enabled"]
args: ["--kubespray-version", "2.28.0"]
source: https://github.com/kubernetes-sigs/kubespray/pull/11901
