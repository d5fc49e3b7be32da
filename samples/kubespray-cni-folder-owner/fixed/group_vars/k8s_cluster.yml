kube_version: 1.32.5
kube_network_plugin: cilium
kube_owner: root
