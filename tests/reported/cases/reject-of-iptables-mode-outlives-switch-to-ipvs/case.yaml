summary: After the switch to IPVS a REJECT of the old mode remains for a Service that has a real server.
family: node
source: https://github.com/kubernetes/kubernetes/issues/102314
level: error
at:
- nodes/w1/iptables-save.txt:9
mentions: []
