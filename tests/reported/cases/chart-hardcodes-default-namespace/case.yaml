summary: >-
  The chart addresses its own broker in the default namespace, so it fails when installed anywhere
  else.
family: dns
level: warning
at:
  - templates/server.yaml:22
mentions: ["broker.default"]
args: ["--namespace", "atlas"]
source: https://github.com/odpi/egeria/issues/667
