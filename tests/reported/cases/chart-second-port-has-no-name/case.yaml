summary: >-
  A Service has two ports and one has no name, so the API server refuses it.
family: port
level: error
at:
  - templates/service.yaml:12
mentions: ["name"]
source: https://github.com/bentoml/yatai-image-builder/pull/79
