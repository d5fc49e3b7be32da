kube_network_plugin: calico
enable_nodelocaldns: true
nodelocaldns_ip: 169.254.25.10
