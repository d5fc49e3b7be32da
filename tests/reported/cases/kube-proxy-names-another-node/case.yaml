summary: >-
  kube-proxy is told the host's full name while the Node has the short one, so it finds neither its
  address nor its local pods.
family: kube-proxy
level: warning
at:
  - nodes/fir-w1/kube-proxy-config.yaml:5
mentions: ["fir-w1.example.org"]
source: https://github.com/kubernetes/kubernetes/issues/57518
