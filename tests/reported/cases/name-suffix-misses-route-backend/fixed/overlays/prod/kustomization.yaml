resources:
  - ../../base
nameSuffix: -prod
patches:
  - target: {kind: HTTPRoute}
    patch: |-
      - {op: replace, path: /spec/rules/0/backendRefs/0/name, value: shop-prod}
