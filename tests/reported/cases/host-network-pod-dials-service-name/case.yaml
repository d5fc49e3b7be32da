summary: >-
  A pod on the host network keeps the default dnsPolicy, so it uses the node's resolver and cannot
  look up the Service it calls.
family: dns
level: warning
at:
  - scanner.yaml:15
  - scanner.yaml:21
mentions: ["ClusterFirstWithHostNet"]
source: https://github.com/kubernetes/dns/issues/316
