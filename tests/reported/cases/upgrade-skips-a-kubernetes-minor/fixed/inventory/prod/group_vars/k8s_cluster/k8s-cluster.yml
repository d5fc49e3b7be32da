kube_version: v1.30.4
kube_network_plugin: calico
kube_pods_subnet: 10.244.0.0/16
