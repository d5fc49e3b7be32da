summary: >-
  The inventory keeps the names kube-node and k8s-cluster, from which kubespray no longer fills
  k8s_cluster, so no worker is touched.
family: upgrade
level: error
at:
  - inventory/fir/inventory.ini:7
  - inventory/fir/inventory.ini:11
  - inventory/fir/inventory.ini:13
mentions: ["kube-node"]
args: ["--kubespray-version", "2.28.0"]
source: https://github.com/kubernetes-sigs/kubespray/issues/12625
