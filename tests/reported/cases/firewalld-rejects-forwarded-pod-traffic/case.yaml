summary: >-
  firewalld opens the cluster's ports but trusts no pod range, so it rejects packets forwarded from
  flannel.1 to cni0.
family: forward
level: warning
at:
  - node/etc/firewalld/firewalld.conf:1
  - node/etc/firewalld/firewalld.conf:2
  - node/etc/firewalld/zones/public.xml:1
  - node/etc/firewalld/zones/public.xml:2
mentions: ["firewalld"]
source: https://github.com/flannel-io/flannel/issues/2055
