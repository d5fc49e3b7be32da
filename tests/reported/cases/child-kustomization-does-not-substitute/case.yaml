summary: Only the parent Kustomization substitutes, so the host of an Ingress keeps its ${...}.
family: gitops
source: https://github.com/fluxcd/flux2/issues/917
level: warning
at:
- apps/wiki/app/wiki.yaml:48
mentions: []
