metallb_enabled: true
metallb_speaker_enabled: true
metallb_namespace: metallb-system
metallb_config:
  address_pools:
    public:
      ip_range:
        - "{{ public_block }}"
  layer3:
    defaults:
      peer_port: 179
    metallb_peers:
      tor:
        peer_address: 192.168.40.1
        peer_asn: 64512
        my_asn: 64520
        aggregation_length: 24
        address_pool:
          - public
