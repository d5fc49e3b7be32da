kube_network_plugin: calico
kube_proxy_mode: ipvs
kube_proxy_strict_arp: true
