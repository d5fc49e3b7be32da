summary: >-
  The Corefile still uses proxy, which the new CoreDNS image no longer has, so it exits at start.
family: upgrade
level: error
at:
  - coredns.yaml:15
  - coredns.yaml:39
mentions: ["proxy"]
source: https://github.com/kubernetes/kubernetes/pull/78030
