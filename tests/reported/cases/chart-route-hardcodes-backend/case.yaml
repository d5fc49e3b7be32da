summary: >-
  The HTTPRoute names the Service without the prefix that the chart gives it.
family: ingress
level: warning
at:
  - templates/route.yaml:12
mentions: ["proxy-public"]
source: https://github.com/jupyterhub/zero-to-jupyterhub-k8s/issues/3805
