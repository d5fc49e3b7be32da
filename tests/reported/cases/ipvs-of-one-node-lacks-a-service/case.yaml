summary: One pasted file holds the tables of three nodes, and a hung kube-proxy has left a Service out
  of one.
family: node
source: https://github.com/kubernetes/kubernetes/issues/71071
level: warning
at:
- ipvs.txt:7
- ipvs.txt:9
- ipvs.txt:10
- ipvs.txt:21
mentions: []
