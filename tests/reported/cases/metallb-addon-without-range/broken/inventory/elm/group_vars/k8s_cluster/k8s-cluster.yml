kube_network_plugin: calico
kube_proxy_strict_arp: true
