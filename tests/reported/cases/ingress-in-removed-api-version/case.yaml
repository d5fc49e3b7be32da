summary: >-
  The Ingress is written for networking.k8s.io/v1beta1, which Kubernetes 1.22 no longer serves.
family: upgrade
level: error
at:
  - ingress.yaml:1
mentions: ["v1beta1"]
source: https://github.com/sapcc/helm-charts/pull/3329
