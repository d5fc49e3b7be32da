kube_network_plugin: calico
etcd_kubeadm_enabled: true
