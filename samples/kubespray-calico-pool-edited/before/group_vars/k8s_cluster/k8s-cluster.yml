kube_network_plugin: calico
calico_vxlan_mode: Always
