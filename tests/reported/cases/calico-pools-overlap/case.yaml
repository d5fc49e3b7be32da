summary: >-
  A second IPPool repeats the range of the default one, and Calico refuses pools that overlap.
family: cni
level: error
at:
  - pools.yaml:6
  - pools.yaml:15
mentions: ["192.168.0.0/16"]
source: https://github.com/projectcalico/libcalico-go/issues/862
