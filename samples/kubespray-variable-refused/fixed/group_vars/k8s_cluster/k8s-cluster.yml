calico_ipip_mode: Never
