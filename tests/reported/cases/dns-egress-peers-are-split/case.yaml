summary: >-
  The DNS rule has two peers where one was meant: pods of its own namespace, and a label that
  kube-system lacks.
family: network-policy
level: warning
at:
  - policy.yaml:4
  - policy.yaml:8
  - policy.yaml:9
  - policy.yaml:10
  - policy.yaml:11
  - policy.yaml:13
  - policy.yaml:14
  - policy.yaml:16
mentions: ["DNS"]
source: https://github.com/projectcalico/calico/issues/5170
