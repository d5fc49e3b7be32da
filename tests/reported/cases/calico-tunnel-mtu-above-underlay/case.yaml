summary: >-
  The nodes talk over a WireGuard link of MTU 1420, but Calico's IP-in-IP tunnel is set to 1440,
  so large packets are lost.
family: cni
level: warning
at:
  - calico.yaml:26
  - calico.yaml:27
  - nodes/ash-1/ip-addr.txt:5
  - nodes/ash-1/ip-addr.txt:7
mentions: ["1440"]
source: https://github.com/projectcalico/calico/issues/2072
