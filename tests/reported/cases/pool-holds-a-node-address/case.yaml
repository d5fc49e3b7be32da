summary: >-
  The pool holds a node's own address, so the node drops off the network now and then.
family: metallb
level: warning
at:
  - nodes.yaml:10
  - metallb.yaml:8
mentions: ["10.31.4.21"]
source: https://github.com/metallb/metallb/issues/2700
