summary: >-
  The inventory describes MetalLB's pools in the newer form, but this release insists on
  metallb_ip_range and stops.
family: kubespray
level: error
at:
  - inventory/elm/group_vars/k8s_cluster/addons.yml:1
  - inventory/elm/group_vars/k8s_cluster/addons.yml:3
  - inventory/elm/group_vars/k8s_cluster/addons.yml:4
  - inventory/elm/group_vars/k8s_cluster/addons.yml:5
  - inventory/elm/group_vars/k8s_cluster/addons.yml:6
  - inventory/elm/group_vars/k8s_cluster/addons.yml:7
  - inventory/elm/group_vars/k8s_cluster/addons.yml:8
  - inventory/elm/group_vars/k8s_cluster/addons.yml:9
mentions: ["metallb_ip_range"]
args: ["--kubespray-version", "2.21.0"]
source: https://github.com/kubernetes-sigs/kubespray/issues/10003
