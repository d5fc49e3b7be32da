kube_network_plugin: calico
kube_proxy_mode: userspace
