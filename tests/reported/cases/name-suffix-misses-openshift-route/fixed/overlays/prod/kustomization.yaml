resources:
  - ../../base
nameSuffix: -prod
patches:
  - target: {kind: Route}
    patch: |-
      - {op: replace, path: /spec/to/name, value: shop-prod}
