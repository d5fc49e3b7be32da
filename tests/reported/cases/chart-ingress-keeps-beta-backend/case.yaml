summary: >-
  The Ingress moved to networking.k8s.io/v1 but its backend kept the beta fields.
family: ingress
level: error
at:
  - templates/ingress.yaml:14
  - templates/ingress.yaml:15
mentions: ["serviceName"]
source: https://github.com/smallstep/helm-charts/issues/69
