summary: The controller resolves auth-url from its own namespace and without search domains.
family: dns
source: https://github.com/kubernetes/ingress-nginx/issues/3426
level: warning
at:
- wiki.yaml:41
mentions: []
