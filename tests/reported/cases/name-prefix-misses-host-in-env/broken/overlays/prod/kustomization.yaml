resources:
  - ../../base
namePrefix: prod-
