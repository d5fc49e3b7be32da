kube_proxy_mode: iptables
dns_mode: coredns
