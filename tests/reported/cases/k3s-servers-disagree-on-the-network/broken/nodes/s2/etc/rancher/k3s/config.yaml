server: https://192.168.40.10:6443
tls-san:
  - 192.168.40.10
cluster-cidr: 10.42.0.0/16
