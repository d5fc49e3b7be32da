summary: >-
  The variables sit under the group's old hyphenated name, which no host has, so kubespray runs on
  its defaults and installs a second DNS cache.
family: kubespray
level: warning
at:
  - inventory/elm/group_vars/k8s-cluster/k8s-cluster.yml:1
  - inventory/elm/group_vars/k8s-cluster/k8s-cluster.yml:2
mentions: ["k8s-cluster"]
args: ["--kubespray-version", "2.25.0"]
source: https://github.com/elastisys/compliantkubernetes-kubespray/issues/80
