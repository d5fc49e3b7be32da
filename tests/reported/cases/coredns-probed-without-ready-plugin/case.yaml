summary: >-
  The Deployment probes /ready on 8181 but the Corefile lacks the ready plugin, so no CoreDNS pod
  ever turns ready.
family: dns
level: warning
at:
  - coredns.yaml:7
  - coredns.yaml:8
  - coredns.yaml:10
  - coredns.yaml:46
  - coredns.yaml:47
  - coredns.yaml:48
  - coredns.yaml:49
mentions: ["ready", "8181"]
source: https://github.com/coredns/coredns/issues/3403
