apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: APP
spec:
  interval: 1h
  path: ./apps/TEAM/APP/app
  components: [COMPONENTS]
  postBuild:
    substitute:
      NAME: APP
  prune: true
  sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
  targetNamespace: TEAM
