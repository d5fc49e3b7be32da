summary: >-
  A hook Job's pod carries the broker's labels, so while it runs the Service sends it connections
  that it refuses.
family: selector
level: warning
at:
  - templates/service.yaml:6
  - templates/service.yaml:7
  - templates/service.yaml:9
  - templates/service.yaml:10
  - templates/service.yaml:11
  - templates/job.yaml:10
  - templates/job.yaml:11
mentions: ["configure"]
source: https://github.com/redpanda-data/helm-charts/issues/749
