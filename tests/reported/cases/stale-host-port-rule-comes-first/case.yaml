summary: >-
  The rule for a deleted pod's host port was never removed and precedes the new pod's, so the port
  leads nowhere.
family: node-dump
level: warning
at:
  - nodes/oak-1/iptables-save.txt:15
  - nodes/oak-1/iptables-save.txt:16
  - nodes/oak-1/iptables-save.txt:17
  - nodes/oak-1/iptables-save.txt:18
mentions: ["10.244.1.9"]
source: https://github.com/projectcalico/calico/issues/3412
