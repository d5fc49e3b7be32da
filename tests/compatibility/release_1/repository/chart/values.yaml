port: 80
target: http
