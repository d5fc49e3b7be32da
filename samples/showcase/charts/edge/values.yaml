suite: shop
address: 192.0.2.20
