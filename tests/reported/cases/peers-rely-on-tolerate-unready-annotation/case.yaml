summary: >-
  The headless Service publishes unready members only through an annotation that is no longer
  read, so members that must meet to turn ready never find each other.
family: dns
level: warning
at:
  - db.yaml:7
  - db.yaml:9
  - db.yaml:42
mentions: ["publishNotReadyAddresses"]
source: https://github.com/interuss/dss/pull/762
