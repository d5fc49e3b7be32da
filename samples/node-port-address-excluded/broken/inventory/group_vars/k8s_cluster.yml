kube_proxy_nodeport_addresses:
  - 192.168.40.0/24
