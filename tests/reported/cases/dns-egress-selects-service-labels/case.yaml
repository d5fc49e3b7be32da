summary: >-
  The DNS rule selects pods by the labels of the kube-dns Service, which CoreDNS's pods do not have.
family: network-policy
level: warning
at:
  - policy.yaml:4
  - policy.yaml:8
  - policy.yaml:9
  - policy.yaml:10
  - policy.yaml:14
  - policy.yaml:15
  - policy.yaml:16
  - policy.yaml:17
  - policy.yaml:18
mentions: ["kubernetes.io/name"]
source: https://github.com/inspektor-gadget/inspektor-gadget/issues/5338
