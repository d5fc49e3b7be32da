summary: >-
  The ServiceMonitor asks for one label more than the Service has, so nothing is scraped.
family: selector
level: warning
at:
  - templates/app.yaml:25
  - templates/servicemonitor.yaml:6
  - templates/servicemonitor.yaml:7
  - templates/servicemonitor.yaml:10
mentions: ["component"]
source: https://github.com/kubeshop/botkube/issues/431
