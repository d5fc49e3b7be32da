summary: HAProxy sends a Local node port to a worker that lacks the label which the DaemonSet selects.
family: traffic
source: https://github.com/kubernetes/ingress-nginx/issues/3360
level: warning
at:
- manifests/edge.yaml:15
- manifests/edge.yaml:31
- haproxy/haproxy.cfg:12
mentions: []
