kube_network_plugin: calico
enable_nodelocaldns: false
