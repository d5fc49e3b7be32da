summary: >-
  The image's firewall rejects all input but SSH, so pods and other nodes get no route to host
  from the API server and the overlay.
family: forward
level: warning
at:
  - nodes/oak-1/iptables-save.txt:9
mentions: ["INPUT"]
source: https://github.com/canonical/microk8s/issues/1692
