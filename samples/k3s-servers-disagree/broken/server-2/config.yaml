server: https://k3s.example.com:6443
tls-san: [k3s.example.com]
