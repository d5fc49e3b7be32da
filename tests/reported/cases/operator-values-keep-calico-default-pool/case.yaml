summary: The Calico operator's values keep 192.168.0.0/16, outside the pod range of kubeadm.
family: cni
source: https://github.com/labring/sealos/issues/2685
level: error
at:
- kubeadm.yaml:6
- calico.yaml:28
mentions: []
