summary: The base sets a namespace and the overlay that generates the ConfigMap does not, so the reference
  gets no hash.
family: input
source: https://github.com/kubernetes-sigs/kustomize/issues/1301
level: warning
at:
- base/web.yaml:21
- base/web.yaml:22
- overlays/prod/kustomization.yaml:6
mentions: []
