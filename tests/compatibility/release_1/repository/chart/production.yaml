port: 443
