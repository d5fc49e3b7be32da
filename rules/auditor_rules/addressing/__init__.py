"""Pod, service and node addresses, against each other."""
