summary: >-
  The server was split into two Deployments with new component labels, and the Service still selects
  the old one.
family: selector
level: warning
at:
  - templates/service.yaml:6
  - templates/service.yaml:8
mentions: ["server"]
source: https://github.com/devops-ia/helm-opencti/issues/258
