summary: >-
  The release moved to chart 0.13 with its pools still under configInline, which makes the chart
  fail.
family: upgrade
level: error
at:
  - release.yaml:11
  - release.yaml:15
  - release.yaml:16
  - release.yaml:17
  - release.yaml:18
  - release.yaml:19
  - release.yaml:20
  - release.yaml:21
mentions: ["configInline"]
source: https://github.com/ricsanfre/pi-cluster/issues/54
