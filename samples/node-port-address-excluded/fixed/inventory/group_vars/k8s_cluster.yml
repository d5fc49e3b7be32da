kube_proxy_nodeport_addresses:
  - 192.168.4.0/24
