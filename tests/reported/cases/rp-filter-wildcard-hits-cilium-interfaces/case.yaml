summary: >-
  systemd applies a wildcard rp_filter to each new interface, including Cilium's lxc ones, so pod
  traffic that leaves the node is dropped.
family: forward
level: warning
at:
  - node/usr/lib/sysctl.d/50-default.conf:1
  - node/usr/lib/sysctl.d/50-default.conf:2
mentions: ["rp_filter"]
source: https://github.com/flatcar/Flatcar/issues/181
