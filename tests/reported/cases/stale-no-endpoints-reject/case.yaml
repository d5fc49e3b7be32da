summary: >-
  After a switch to IPVS the old mode's rule for a Service without endpoints stays, and rejects it
  although it has a ready pod now.
family: node-dump
level: warning
at:
  - nodes/oak-1/iptables-save.txt:8
mentions: ["ledger"]
source: https://github.com/kubernetes/kubernetes/issues/102314
