summary: >-
  Traefik 3 reads only the traefik.io group, so a Middleware left in the old one does not exist
  and the routes that use it answer 404.
family: upgrade
level: warning
at:
  - traefik.yaml:17
  - app.yaml:35
  - app.yaml:50
mentions: ["traefik.containo.us"]
source: https://github.com/traefik/traefik/issues/10685
