summary: >-
  The router's Service selects on labels that the dashboard's pods share, so some connections go to
  a pod that does not listen there.
family: selector
level: warning
at:
  - templates/service.yaml:6
  - templates/service.yaml:7
  - templates/service.yaml:11
mentions: ["50051"]
source: https://github.com/vllm-project/semantic-router/pull/2061
