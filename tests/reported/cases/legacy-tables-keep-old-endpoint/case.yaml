summary: >-
  kube-proxy moved to the nft backend and left its rules in the legacy one, where they still send
  the Service to a pod that is gone.
family: node-dump
level: warning
at:
  - nodes/oak-1/iptables-legacy-save.txt:1
  - nodes/oak-1/iptables-legacy-save.txt:2
  - nodes/oak-1/iptables-legacy-save.txt:3
  - nodes/oak-1/iptables-legacy-save.txt:4
  - nodes/oak-1/iptables-legacy-save.txt:5
  - nodes/oak-1/iptables-legacy-save.txt:6
  - nodes/oak-1/iptables-legacy-save.txt:7
  - nodes/oak-1/iptables-legacy-save.txt:8
  - nodes/oak-1/iptables-legacy-save.txt:9
  - nodes/oak-1/iptables-legacy-save.txt:10
  - nodes/oak-1/iptables-legacy-save.txt:11
  - nodes/oak-1/iptables-legacy-save.txt:12
  - nodes/oak-1/iptables-legacy-save.txt:13
  - nodes/oak-1/iptables-legacy-save.txt:14
  - nodes/oak-1/iptables-legacy-save.txt:15
mentions: ["oak-1"]
source: https://github.com/kubernetes/kubernetes/issues/109811
