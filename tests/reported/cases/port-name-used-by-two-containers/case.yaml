summary: >-
  Two containers of a pod give different ports one name, so the Service meant for the second reaches
  the first.
family: port
level: warning
at:
  - templates/app.yaml:18
  - templates/app.yaml:23
  - templates/service.yaml:11
mentions: ["pr-metrics"]
source: https://github.com/weka/csi-wekafs/pull/792
