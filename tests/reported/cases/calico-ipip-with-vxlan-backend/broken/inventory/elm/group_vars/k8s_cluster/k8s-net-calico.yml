calico_ipip_mode: Always
calico_vxlan_mode: Never
