kube_proxy_strict_arp: true
metallb_enabled: true
