summary: >-
  Docker's bridge takes addresses of the pod range, so the node routes those pods' traffic to
  docker0.
family: addressing
level: warning
at:
  - kubeadm.yaml:5
  - node/etc/docker/daemon.json:2
mentions: ["172.17.0"]
source: https://github.com/kontena/pharos-cluster/issues/1330
