kube_network_plugin: cilium
kube_owner: kube
