"""MetalLB pools and address requests."""
