kube_pods_subnet: 10.240.0.0/16
