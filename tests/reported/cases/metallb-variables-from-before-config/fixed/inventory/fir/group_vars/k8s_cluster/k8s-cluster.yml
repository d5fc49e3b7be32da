kube_proxy_strict_arp: true
metallb_enabled: true
metallb_config:
  address_pools:
    primary:
      ip_range:
        - 10.31.4.200-10.31.4.220
      auto_assign: true
  layer2:
    - primary
