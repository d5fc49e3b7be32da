apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: wiki
  namespace: flux-system
spec:
  interval: 10m
  path: ./apps/wiki/app
  prune: true
  sourceRef:
    kind: GitRepository
    name: flux-system
