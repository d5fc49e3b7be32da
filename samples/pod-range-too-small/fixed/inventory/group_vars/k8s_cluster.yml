kube_network_plugin: flannel
kube_pods_subnet: 10.233.64.0/18
