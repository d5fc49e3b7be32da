server: https://k3s.example.com:6443
tls-san: [k3s.example.com]
cluster-cidr: 10.52.0.0/16
