summary: On one node the only real server of a Service has weight 0, while the other nodes use it.
family: node
source: https://github.com/kubernetes/kubernetes/issues/108319
level: warning
at:
- dumps/w2-ipvsadm.txt:7
- dumps/w2-ipvsadm.txt:8
mentions: []
