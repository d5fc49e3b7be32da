summary: >-
  The values give a port's name, which the template writes under number.
family: ingress
level: error
at:
  - values.yaml:2
  - templates/ingress.yaml:17
mentions: ["http"]
source: https://github.com/k8s-at-home/charts/issues/1585
