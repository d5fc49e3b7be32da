apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: metallb
  namespace: metallb-system
spec:
  interval: 30m
  chart:
    spec:
      chart: metallb
      version: 0.13.4
      sourceRef:
        kind: HelmRepository
        name: metallb
  values:
    configInline:
      address-pools:
        - name: lan
          protocol: layer2
          addresses:
            - 192.168.40.200-192.168.40.220
