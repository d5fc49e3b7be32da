summary: >-
  A Service reuses the API server's virtual address; in IPVS mode each node binds it locally,
  loses the API server and turns NotReady.
family: kube-proxy
level: warning
at:
  - kubeadm.yaml:4
  - kubeadm.yaml:11
  - app.yaml:28
  - app.yaml:29
mentions: ["10.30.4.100"]
source: https://github.com/kubernetes/kubernetes/issues/66966
