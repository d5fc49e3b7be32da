summary: The inventory turns on both MetalLB and the Service mode of kube-vip, and they fight over each
  Service.
family: load-balancer
source: https://github.com/kubernetes-sigs/kubespray/issues/11271
level: warning
at:
- inventory/prod/group_vars/k8s_cluster/addons.yml:1
- inventory/prod/group_vars/k8s_cluster/addons.yml:19
mentions: []
