ingress:
  port: 80
