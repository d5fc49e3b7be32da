summary: >-
  The template puts the port's number under name, so the API server refuses the Ingress.
family: ingress
level: error
at:
  - values.yaml:2
  - templates/ingress.yaml:17
mentions: ["80"]
source: https://github.com/perses/helm-charts/pull/9
