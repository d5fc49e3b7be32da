summary: A peer of the MetalLB add-on aggregates to a prefix wider than its pool.
family: loadbalancer
source: https://github.com/metallb/metallb/issues/1538
level: error
at:
- inventory/prod/group_vars/all/site.yml:1
- inventory/prod/group_vars/k8s_cluster/addons.yml:8
- inventory/prod/group_vars/k8s_cluster/addons.yml:17
mentions: []
