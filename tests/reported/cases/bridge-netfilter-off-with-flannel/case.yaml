summary: >-
  Bridged packets skip iptables, so replies from a Service's pod on the same node are not
  translated back and DNS fails there.
family: forward
level: warning
at:
  - node/etc/sysctl.d/k8s.conf:2
mentions: ["bridge-nf-call-iptables"]
source: https://github.com/kelseyhightower/kubernetes-the-hard-way/issues/561
