kube_network_plugin: flannel
kube_proxy_strict_arp: true
