summary: >-
  Once the Ingress is switched on it asks for the port http, which the Service calls http-tracker,
  so it answers 503.
family: ingress
level: warning
at:
  - templates/app.yaml:29
  - templates/ingress.yaml:18
mentions: ["http-tracker"]
args: ["--set", "ingress.enabled=true"]
source: https://github.com/helm/charts/pull/20245
