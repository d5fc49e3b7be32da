summary: >-
  The policy admits the Service's port, but policies see the container's, so all traffic is
  dropped.
family: network-policy
level: warning
at:
  - values.yaml:2
  - templates/networkpolicy.yaml:12
mentions: ["8080"]
source: https://github.com/rowanruseler/helm-charts/pull/16
