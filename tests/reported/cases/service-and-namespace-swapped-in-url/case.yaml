summary: >-
  The URL has the namespace where the Service's name belongs and the other way round, so the
  lookup fails.
family: dns
level: warning
at:
  - store.yaml:23
mentions: ["stock.warehouse"]
source: https://github.com/openservicemesh/osm/pull/4072
