enable_nodelocaldns: true
ingress_nginx_enabled: true
