summary: >-
  An nginx configuration proxies to a Service without its release prefix, so nginx does not start.
family: dns
level: warning
at:
  - templates/config.yaml:6
  - templates/config.yaml:10
mentions: ["auth-proxy"]
args: ["--namespace", "apps"]
source: https://github.com/vmware-tanzu/kubeapps/issues/2767
