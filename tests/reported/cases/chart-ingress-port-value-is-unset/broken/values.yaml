control:
  service:
    servicePort: 80
