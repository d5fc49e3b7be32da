kube_proxy_strict_arp: true
metallb_enabled: true
metallb_ip_range:
  - 10.31.4.200-10.31.4.220
