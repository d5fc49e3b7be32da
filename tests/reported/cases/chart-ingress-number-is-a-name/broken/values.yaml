ingress:
  port: http
