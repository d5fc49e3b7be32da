summary: >-
  Pods ask the node-local cache, which is on the host network, but the policy lets DNS out only to
  the CoreDNS pods.
family: network-policy
level: warning
at:
  - inventory/elm/group_vars/k8s_cluster/k8s-cluster.yml:2
  - inventory/elm/group_vars/k8s_cluster/k8s-cluster.yml:3
  - apps/policy.yaml:4
  - apps/policy.yaml:9
  - apps/policy.yaml:12
  - apps/policy.yaml:13
  - apps/policy.yaml:16
  - apps/policy.yaml:18
mentions: ["169.254.25.10"]
source: https://github.com/XenitAB/terraform-modules/pull/608
