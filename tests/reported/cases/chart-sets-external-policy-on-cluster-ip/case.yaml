summary: >-
  The chart always writes externalTrafficPolicy, which the API server refuses on a ClusterIP
  Service.
family: traffic-policy
level: error
at:
  - values.yaml:2
  - values.yaml:3
  - templates/service.yaml:7
mentions: ["externalTrafficPolicy"]
source: https://github.com/t3n/helm-charts/issues/158
