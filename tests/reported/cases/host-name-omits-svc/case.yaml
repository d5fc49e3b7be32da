summary: >-
  A host name has the namespace and the cluster domain but no svc between them.
family: dns
level: warning
at:
  - shipper.yaml:20
mentions: ["collector.logs.cluster.local"]
source: https://github.com/helm/helm/issues/3342
