summary: >-
  nameSuffix renames the Service but not the OpenShift Route's reference to it.
family: ingress
level: warning
at:
  - base/route.yaml:8
  - overlays/prod/kustomization.yaml:3
mentions: ["shop-prod"]
source: https://github.com/kubernetes-sigs/kustomize/issues/5156
