kube_version: 1.33.5
kube_proxy_strict_arp: true
node_labels:
  pool: general

metallb_enabled: true
metallb_config:
  address_pools:
    office:
      ip_range:
        - 192.0.2.200-192.0.2.219
  layer2:
    - office
