summary: >-
  The policy opens only the application's port, so the metrics port that the ServiceMonitor
  scrapes is down.
family: network-policy
level: warning
at:
  - app.yaml:37
  - app.yaml:38
  - policy.yaml:4
  - policy.yaml:11
  - policy.yaml:12
  - policy.yaml:14
  - policy.yaml:15
mentions: ["9464"]
source: https://github.com/giantswarm/muster/pull/998
