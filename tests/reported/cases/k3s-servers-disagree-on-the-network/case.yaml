summary: A second k3s server lacks the network settings of the first, so it is refused when it joins.
family: node
source: https://github.com/k3s-io/k3s/issues/12745
level: warning
at:
- nodes/s1/etc/rancher/k3s/config.yaml:4
- nodes/s1/etc/rancher/k3s/config.yaml:5
- nodes/s1/etc/rancher/k3s/config.yaml:6
- nodes/s2/etc/rancher/k3s/config.yaml:1
- nodes/s2/etc/rancher/k3s/config.yaml:4
mentions: []
