summary: >-
  The advertisement is limited to one node and the Local Service's pod runs on another, so nobody
  announces the address.
family: traffic-policy
level: warning
at:
  - metallb.yaml:65
  - metallb.yaml:66
  - metallb.yaml:67
  - portal.yaml:15
  - portal.yaml:16
  - portal.yaml:31
mentions: ["portal"]
source: https://github.com/metallb/metallb/issues/1663
