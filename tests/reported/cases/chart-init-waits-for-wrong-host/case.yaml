summary: >-
  An init container waits for a host named after the release, while the Service has the chart's full
  name.
family: dns
level: warning
at:
  - templates/worker.yaml:23
mentions: ["trial-server"]
args: ["--release-name", "trial"]
source: https://github.com/devops-ia/helm-opencti/issues/41
