port: 2112
