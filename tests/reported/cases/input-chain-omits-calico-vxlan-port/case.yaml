summary: >-
  The node admits the kubelet's port but not UDP 4789, so Calico's VXLAN packets are rejected.
family: forward
level: warning
at:
  - nodes/fir-w1/iptables-save.txt:9
mentions: ["4789"]
source: https://github.com/projectcalico/calico/issues/6208
