summary: >-
  Each node was given the whole pod range by hand, so pods on different nodes get the same
  addresses.
family: addressing
level: error
at:
  - nodes.yaml:6
  - nodes.yaml:17
mentions: ["10.244.0.0/16"]
source: https://github.com/flannel-io/flannel/pull/1550
