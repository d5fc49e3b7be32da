kube_network_plugin: calico
dns_mode: coredns
resolvconf_mode: host_resolvconf
remove_default_searchdomains: false
upstream_dns_servers: []
