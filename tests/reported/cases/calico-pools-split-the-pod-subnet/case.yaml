summary: >-
  Two Calico pools each take a part of the pod subnet.
family: addressing
source: https://github.com/projectcalico/calico/issues/3979
