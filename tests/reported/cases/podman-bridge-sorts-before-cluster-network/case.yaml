summary: >-
  The runtime loads the first CNI file by name, which is Podman's, so pods land on a bridge that
  no other node can reach.
family: cni
level: warning
at:
  - node/etc/cni/net.d/87-podman-bridge.conflist:1
  - node/etc/cni/net.d/87-podman-bridge.conflist:2
  - node/etc/cni/net.d/87-podman-bridge.conflist:3
  - node/etc/cni/net.d/87-podman-bridge.conflist:4
  - node/etc/cni/net.d/87-podman-bridge.conflist:5
  - node/etc/cni/net.d/87-podman-bridge.conflist:6
  - node/etc/cni/net.d/87-podman-bridge.conflist:7
  - node/etc/cni/net.d/87-podman-bridge.conflist:8
  - node/etc/cni/net.d/87-podman-bridge.conflist:9
  - node/etc/cni/net.d/87-podman-bridge.conflist:10
  - node/etc/cni/net.d/87-podman-bridge.conflist:11
  - node/etc/cni/net.d/87-podman-bridge.conflist:12
  - node/etc/cni/net.d/k8s.conf:1
  - node/etc/cni/net.d/k8s.conf:2
  - node/etc/cni/net.d/k8s.conf:3
  - node/etc/cni/net.d/k8s.conf:4
  - node/etc/cni/net.d/k8s.conf:5
  - node/etc/cni/net.d/k8s.conf:6
  - node/etc/cni/net.d/k8s.conf:7
  - node/etc/cni/net.d/k8s.conf:8
mentions: ["87-podman-bridge.conflist"]
source: https://github.com/kubernetes/minikube/pull/7875
