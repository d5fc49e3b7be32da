kube_network_plugin: cilium
cilium_ipam_mode: kubernetes
kube_version: v1.25.6
cilium_version: v1.12.1
cilium_kube_proxy_replacement: partial
enable_nodelocaldns: false
