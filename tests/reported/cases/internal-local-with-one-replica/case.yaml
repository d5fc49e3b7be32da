summary: >-
  internalTrafficPolicy Local fronts one pinned replica, so callers on every other node hang.
family: traffic-policy
level: warning
at:
  - shop.yaml:7
  - shop.yaml:31
mentions: ["internalTrafficPolicy"]
source: https://github.com/SREGym/SREGym/issues/803
