kube_network_plugin: cilium
