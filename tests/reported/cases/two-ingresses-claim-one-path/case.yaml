summary: >-
  Ingresses in two namespaces claim the same host and path, so ingress-nginx refuses the second.
family: ingress
level: warning
at:
  - blue.yaml:43
  - blue.yaml:46
  - green.yaml:43
  - green.yaml:46
mentions: ["/actions"]
source: https://github.com/kubernetes/ingress-nginx/issues/7054
