summary: The cluster's accept rules are in the legacy tables, and Docker's DROP is in the nft ones.
family: forward
source: https://github.com/kubernetes/kubernetes/issues/72370
level: error
at:
- nodes/hp1/iptables-save.txt:4
mentions: []
