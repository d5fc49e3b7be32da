cluster-init: true
tls-san:
  - 192.168.40.10
flannel-backend: none
disable-network-policy: true
cluster-cidr: 10.52.0.0/16
