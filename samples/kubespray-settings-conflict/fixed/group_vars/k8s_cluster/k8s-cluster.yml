calico_network_backend: bird
calico_ipip_mode: Always
calico_vxlan_mode: Never
