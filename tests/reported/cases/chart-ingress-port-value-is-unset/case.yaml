summary: >-
  The template reads the port from a key that the values lack, so the backend has no port.
family: ingress
level: error
at:
  - templates/ingress.yaml:16
  - templates/ingress.yaml:17
mentions: ["port"]
source: https://github.com/apache/apisix-helm-chart/issues/798
