summary: >-
  The inventory keeps IP-in-IP while the backend now defaults to vxlan, so no BGP daemon spreads
  routes and pods on different nodes lose each other.
family: kubespray
level: error
at:
  - inventory/elm/group_vars/k8s_cluster/k8s-net-calico.yml:1
  - inventory/elm/group_vars/k8s_cluster/k8s-net-calico.yml:2
mentions: ["calico_network_backend"]
args: ["--kubespray-version", "2.19.1"]
source: https://github.com/kubernetes-sigs/kubespray/issues/8691
