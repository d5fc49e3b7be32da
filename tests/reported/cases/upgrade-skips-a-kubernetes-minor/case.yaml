summary: The nodes run 1.29, and the inventory asks for 1.31, which kubeadm does not reach in one step.
family: kubespray
source: https://github.com/kubernetes-sigs/kubespray/pull/6772
level: warning
at:
- inventory/prod/group_vars/k8s_cluster/k8s-cluster.yml:1
mentions: []
