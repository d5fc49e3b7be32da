public_block: 198.51.100.0/24
