kube_pods_subnet: 10.240.1.0/16
