apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: metallb, namespace: kube-system}
spec:
  repo: https://metallb.github.io/metallb
  chart: metallb
  version: 0.14.9
  targetNamespace: metallb-system
