summary: >-
  A regular expression stands in a path of type Prefix, which ingress-nginx's webhook refuses
  since 1.12.
family: ingress
level: warning
at:
  - raster.yaml:49
  - raster.yaml:50
mentions: ["/raster(/|$)(.*)"]
source: https://github.com/developmentseed/eoapi-k8s/pull/189
