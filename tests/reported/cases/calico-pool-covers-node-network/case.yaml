summary: >-
  The pod range contains the address of the API server's node, so pod traffic to it is not
  masqueraded and times out.
family: addressing
level: warning
at:
  - kubeadm.yaml:4
  - kubeadm.yaml:10
  - calico.yaml:23
mentions: ["192.168.0.0/16", "192.168.50.10"]
source: https://github.com/projectcalico/calico/issues/2720
