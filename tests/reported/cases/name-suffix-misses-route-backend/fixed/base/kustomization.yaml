resources:
  - app.yaml
  - route.yaml
