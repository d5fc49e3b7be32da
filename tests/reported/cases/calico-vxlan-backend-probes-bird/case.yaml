summary: >-
  With the vxlan backend BIRD does not run, but the probes still ask for it, so calico-node never
  turns ready and keeps restarting.
family: cni
level: warning
at:
  - calico.yaml:7
  - calico.yaml:44
  - calico.yaml:50
mentions: ["bird"]
source: https://github.com/kubernetes-sigs/kubespray/issues/6372
