summary: >-
  internalTrafficPolicy Local fronts a DaemonSet that runs on every node.
family: traffic-policy
source: https://github.com/fluent/helm-charts/pull/461
