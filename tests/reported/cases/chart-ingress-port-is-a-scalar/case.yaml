summary: >-
  The backend's port is a bare number, where the API wants a name or number key.
family: ingress
level: error
at:
  - templates/ingress.yaml:16
mentions: ["port"]
source: https://github.com/Mailu/helm-charts/pull/111
