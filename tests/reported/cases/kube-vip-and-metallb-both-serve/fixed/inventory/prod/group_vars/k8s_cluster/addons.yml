metallb_enabled: true
metallb_speaker_enabled: true
metallb_config:
  address_pools:
    primary:
      ip_range:
        - 192.168.40.200-192.168.40.220
      auto_assign: true
  layer2:
    - primary
kube_vip_enabled: true
kube_vip_arp_enabled: true
kube_vip_controlplane_enabled: true
kube_vip_interface: eth0
kube_vip_address: 192.168.40.10
loadbalancer_apiserver:
  address: "{{ kube_vip_address }}"
  port: 6443
kube_vip_services_enabled: false
