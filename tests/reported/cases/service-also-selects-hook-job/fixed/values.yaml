port: 9093
