summary: >-
  The probes name a port that the container does not declare, so the pod never becomes ready.
family: port
level: error
at:
  - templates/app.yaml:20
mentions: ["http"]
source: https://github.com/falcosecurity/charts/pull/237
