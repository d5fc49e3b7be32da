summary: >-
  One pool lists an address with no prefix length, so MetalLB rejects the whole configuration.
family: metallb
level: error
at:
  - config.yaml:17
  - portal.yaml:30
mentions: ["10.0.11.254"]
source: https://github.com/metallb/metallb/issues/669
