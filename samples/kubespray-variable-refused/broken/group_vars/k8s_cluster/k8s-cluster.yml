ipip: false
