summary: >-
  namePrefix renames the Service, while a client's environment keeps the old host name.
family: dns
level: warning
at:
  - base/shop.yaml:22
  - overlays/prod/kustomization.yaml:3
mentions: ["prod-stock"]
source: https://github.com/kubernetes-sigs/kustomize/issues/3380
