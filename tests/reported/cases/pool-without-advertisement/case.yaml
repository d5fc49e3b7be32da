summary: >-
  The pool has no advertisement, so the Service gets an address that nobody answers ARP for.
family: metallb
level: warning
at:
  - metallb/pool.yaml:4
  - metallb/pool.yaml:8
  - portal.yaml:28
mentions: ["lan"]
source: https://github.com/metallb/metallb/issues/1561
