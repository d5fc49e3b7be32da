summary: >-
  The bridge has no hairpin mode, so a pod that calls its own Service gets no answer.
family: cni
level: warning
at:
  - node/etc/cni/net.d/10-pods.conflist:5
  - node/etc/cni/net.d/10-pods.conflist:6
mentions: ["hairpin"]
source: https://github.com/enix/helm-charts/issues/30
