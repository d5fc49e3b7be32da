summary: >-
  The ServiceMonitor repeats the Service's pod selector, but the Service itself has no labels, so
  there is no target.
family: selector
level: warning
at:
  - monitor.yaml:6
  - monitor.yaml:7
  - monitor.yaml:8
mentions: ["reels"]
source: https://github.com/mortennordbye/homelab/pull/509
