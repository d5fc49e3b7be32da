summary: >-
  The chart prefixes the TLS Secret's name with the release but the Ingress asks for the bare
  name, so the controller serves its fake certificate.
family: ingress
level: warning
at:
  - values.yaml:2
  - templates/secret.yaml:4
  - templates/ingress.yaml:9
mentions: ["web-tls"]
source: https://github.com/Neotys-Labs/helm-neoload-web/issues/18
