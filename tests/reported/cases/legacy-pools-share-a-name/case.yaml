summary: >-
  Two pools in MetalLB's ConfigMap have one name, so the configuration is refused.
family: metallb
level: error
at:
  - metallb.yaml:9
  - metallb.yaml:12
mentions: ["edge"]
args: ["--metallb-version", "0.12.1"]
source: https://github.com/kubernetes-retired/cloud-provider-equinix-metal/issues/286
