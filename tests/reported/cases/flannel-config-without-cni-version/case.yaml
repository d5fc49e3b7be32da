summary: >-
  flannel's CNI list states no cniVersion, which the kubelet rejects since 1.16, so nodes stay
  NotReady.
family: cni
level: warning
at:
  - kube-flannel.yml:7
  - kube-flannel.yml:8
  - kube-flannel.yml:9
mentions: ["cniVersion"]
source: https://github.com/flannel-io/flannel/pull/1179
