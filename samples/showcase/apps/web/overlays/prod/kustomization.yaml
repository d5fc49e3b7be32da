resources:
  - ../../base
patches:
  - path: service.yaml
