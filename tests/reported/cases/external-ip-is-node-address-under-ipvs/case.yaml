summary: >-
  In IPVS mode every node takes a Service's external address as its own; this one is a node's,
  which the others can then no longer reach.
family: kube-proxy
level: warning
at:
  - kubeadm.yaml:10
  - app.yaml:28
  - app.yaml:29
mentions: ["10.30.4.21"]
source: https://github.com/kubernetes/kubernetes/issues/127410
