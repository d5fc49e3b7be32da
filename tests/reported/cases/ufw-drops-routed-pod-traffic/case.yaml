summary: >-
  ufw is on with its stock forward policy and no route rule, so the node drops packets between
  containers on different hosts.
family: forward
level: warning
at:
  - node/etc/default/ufw:4
mentions: ["DEFAULT_FORWARD_POLICY"]
source: https://github.com/rancher/rancher/issues/2614
