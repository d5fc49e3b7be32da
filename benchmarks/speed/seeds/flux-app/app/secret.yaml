apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: APP
spec:
  secretStoreRef: {kind: ClusterSecretStore, name: vault}
  target:
    name: APP
  dataFrom:
    - extract: {key: APP}
