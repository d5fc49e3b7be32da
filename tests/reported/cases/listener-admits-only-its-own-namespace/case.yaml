summary: >-
  The listener has no allowedRoutes and so refuses the route from another namespace, which answers
  404.
family: ingress
level: error
at:
  - infrastructure/gateway.yaml:9
  - apps/status.yaml:42
  - apps/status.yaml:43
mentions: ["status", "public"]
source: https://github.com/vdupain/gitops-k8s/issues/53
