summary: >-
  ingress-nginx sends plain HTTP to a backend that serves TLS, which answers 400.
family: ingress
level: warning
at:
  - ingress.yaml:4
  - ingress.yaml:15
  - ingress.yaml:17
mentions: ["backend-protocol"]
source: https://github.com/kubernetes-retired/dashboard/issues/9601
