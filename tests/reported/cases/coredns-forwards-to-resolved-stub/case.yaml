summary: >-
  The kubelet gives CoreDNS the node's resolv.conf, which names systemd-resolved's loopback stub,
  so CoreDNS forwards to itself and exits.
family: dns
level: warning
at:
  - coredns.yaml:15
  - coredns.yaml:16
  - kubelet.yaml:3
  - node/etc/resolv.conf:1
mentions: ["127.0.0.53"]
source: https://github.com/coredns/coredns/issues/2087
