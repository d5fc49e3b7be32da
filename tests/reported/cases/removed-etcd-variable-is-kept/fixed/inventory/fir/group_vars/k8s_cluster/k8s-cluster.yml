kube_network_plugin: calico
etcd_deployment_type: kubeadm
