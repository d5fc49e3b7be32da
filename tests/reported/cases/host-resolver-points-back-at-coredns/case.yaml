summary: >-
  The nodes' resolv.conf is rewritten to name the cluster's DNS first, and that DNS forwards to
  the same file for want of upstream servers, so it loops.
family: kubespray
level: warning
at:
  - inventory/elm/group_vars/k8s_cluster/k8s-cluster.yml:3
  - inventory/elm/group_vars/k8s_cluster/k8s-cluster.yml:5
mentions: ["upstream_dns_servers"]
args: ["--kubespray-version", "2.21.0"]
source: https://github.com/kubernetes-sigs/kubespray/pull/3390
