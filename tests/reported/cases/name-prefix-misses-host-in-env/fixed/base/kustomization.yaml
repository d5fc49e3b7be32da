resources:
  - stock.yaml
  - shop.yaml
