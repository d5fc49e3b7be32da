summary: >-
  MetalLB only allocates; the pool has no advertisement because Calico announces the range over
  BGP.
family: metallb
source: https://github.com/metallb/metallb/pull/1356
