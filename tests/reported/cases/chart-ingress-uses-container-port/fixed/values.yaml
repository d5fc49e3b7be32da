service:
  port: 80
