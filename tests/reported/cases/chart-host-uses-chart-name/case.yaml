summary: >-
  The database's host is built from the chart's name and its Service from the release's, so only one
  release name works.
family: dns
level: warning
at:
  - templates/app.yaml:22
mentions: ["ledger-postgresql"]
args: ["--release-name", "books"]
source: https://github.com/puppetlabs/puppetserver-helm-chart/issues/141
