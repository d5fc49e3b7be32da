summary: nginx resolves a variable upstream itself, without search domains, so the short name fails.
family: dns
source: https://github.com/tscibilia/home-ops/pull/3820
level: warning
at:
- kustomization.yaml:10
- default.conf:5
- default.conf:6
mentions: []
