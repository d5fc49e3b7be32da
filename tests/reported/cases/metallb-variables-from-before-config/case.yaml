summary: >-
  The inventory gives MetalLB's addresses in metallb_ip_range, which kubespray 2.22 replaced with
  metallb_config.
family: upgrade
level: error
at:
  - inventory/fir/group_vars/k8s_cluster/k8s-cluster.yml:2
  - inventory/fir/group_vars/k8s_cluster/k8s-cluster.yml:3
  - inventory/fir/group_vars/k8s_cluster/k8s-cluster.yml:4
mentions: ["metallb_"]
args: ["--kubespray-version", "2.22.1"]
source: https://github.com/kubernetes-sigs/kubespray/issues/10143
