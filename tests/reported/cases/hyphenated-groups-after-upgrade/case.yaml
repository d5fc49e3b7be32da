summary: >-
  The inventory keeps the group name kube-node, which kubespray no longer maps, so no worker is
  touched.
family: upgrade
level: error
at:
  - inventory/fir/inventory.ini:7
  - inventory/fir/inventory.ini:13
mentions: ["kube-node"]
args: ["--kubespray-version", "2.28.0"]
source: https://github.com/kubernetes-sigs/kubespray/issues/12625
