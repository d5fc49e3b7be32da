kube_service_addresses: 10.96.0.0/16
skydns_server: 10.96.0.1
