kube_pods_subnet: 192.168.0.0/16
