kube_proxy_strict_arp: true
metallb_enabled: true
metallb_version: v0.12.1
metallb_ip_range:
  - 192.0.2.200-192.0.2.210
