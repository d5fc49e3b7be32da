kube_proxy_mode: ipvs
