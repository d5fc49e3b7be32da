apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata:
  name: tigera-operator
  namespace: tigera-operator
spec:
  interval: 1h
  url: https://docs.tigera.io/calico/charts
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: tigera-operator
  namespace: tigera-operator
spec:
  interval: 30m
  chart:
    spec:
      chart: tigera-operator
      version: v3.28.1
      sourceRef:
        kind: HelmRepository
        name: tigera-operator
  values:
    installation:
      calicoNetwork:
        ipPools:
          - cidr: 192.168.0.0/16
            blockSize: 26
            encapsulation: VXLAN
