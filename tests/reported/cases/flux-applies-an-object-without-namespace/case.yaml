summary: Neither the object nor its Kustomization gives a namespace, and Flux has no default.
family: gitops
source: https://github.com/rwlove/home-ops/pull/12735
level: warning
at:
- clusters/home/config.yaml:2
- clusters/home/config.yaml:4
- clusters/home/config.yaml:6
- config/settings.yaml:1
- config/settings.yaml:2
- config/settings.yaml:3
- config/settings.yaml:4
mentions: []
