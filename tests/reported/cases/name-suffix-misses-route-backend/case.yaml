summary: >-
  nameSuffix renames the Service but not the HTTPRoute's reference to it.
family: ingress
level: warning
at:
  - base/route.yaml:12
  - overlays/prod/kustomization.yaml:3
mentions: ["shop-prod"]
source: https://github.com/kubernetes-sigs/kustomize/pull/5208
