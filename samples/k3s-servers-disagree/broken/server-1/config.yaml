cluster-init: true
tls-san: [k3s.example.com]
cluster-cidr: 10.52.0.0/16
