kube_network_plugin: calico
calico_pool_blocksize: 24
