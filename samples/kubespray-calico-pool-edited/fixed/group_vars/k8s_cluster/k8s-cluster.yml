kube_network_plugin: calico
calico_vxlan_mode: Always
calico_mtu: 1450
