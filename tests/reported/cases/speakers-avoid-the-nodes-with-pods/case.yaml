summary: >-
  The Local Service's pods run only on tainted servers that the speakers do not tolerate, so
  nobody announces its address.
family: traffic-policy
level: warning
at:
  - nodes.yaml:11
  - metallb.yaml:27
  - portal.yaml:15
  - portal.yaml:16
  - portal.yaml:34
mentions: ["portal"]
source: https://github.com/metallb/metallb/issues/933
