apiVersion: helm.cattle.io/v1
kind: HelmChart
metadata:
  name: cilium
  namespace: kube-system
spec:
  repo: https://helm.cilium.io
  chart: cilium
  valuesContent: |
    k8sServiceHost: 192.168.4.11
    k8sServicePort: 6443
    kubeProxyReplacement: false
