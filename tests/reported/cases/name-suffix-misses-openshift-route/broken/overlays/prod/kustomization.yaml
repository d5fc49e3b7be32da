resources:
  - ../../base
nameSuffix: -prod
