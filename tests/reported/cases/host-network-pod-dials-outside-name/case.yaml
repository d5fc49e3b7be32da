summary: >-
  A pod on the host network uses the node's resolver, which is all it needs for a name outside the
  cluster.
family: dns
