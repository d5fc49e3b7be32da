summary: >-
  The etcd group has two hosts, which kubespray's checks refuse.
family: kubespray
level: error
at:
  - inventory/fir/inventory.ini:4
  - inventory/fir/inventory.ini:5
  - inventory/fir/inventory.ini:6
mentions: ["etcd"]
args: ["--kubespray-version", "2.26.0"]
source: https://github.com/kubernetes-sigs/kubespray/issues/1703
