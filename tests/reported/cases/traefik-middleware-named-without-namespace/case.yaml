summary: >-
  The annotation names a Middleware without the namespace that Traefik puts before it, so the
  router is dropped and answers 404.
family: ingress
level: warning
at:
  - app.yaml:50
mentions: ["strip@kubernetescrd"]
source: https://github.com/traefik/traefik/issues/6506
