summary: >-
  The ServiceMonitor asks for a port name that its Service does not have, so every target is
  dropped.
family: port
level: warning
at:
  - gateway.yaml:47
mentions: ["metrics"]
source: https://github.com/prometheus-operator/prometheus-operator/issues/1957
