apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata: {name: metallb, namespace: kube-system}
spec:
  repo: https://metallb.github.io/metallb
  chart: metallb
  version: 0.14.8
  targetNamespace: metallb-system
