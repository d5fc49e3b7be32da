"""What newer releases of Kubernetes, kubespray and MetalLB take away or do differently."""
