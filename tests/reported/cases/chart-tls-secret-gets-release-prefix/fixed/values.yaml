tls:
  secretName: web-tls
  certificate: placeholder
  key: placeholder
