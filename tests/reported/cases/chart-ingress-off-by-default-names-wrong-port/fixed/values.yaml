ingress:
  enabled: false
