"""How the annotations start by which a Service sets up its cloud's load balancer."""

BETA = "service.beta.kubernetes.io/"
AWS = f"{BETA}aws-load-balancer-"
AZURE = f"{BETA}azure-"
DIGITALOCEAN = f"{BETA}do-loadbalancer-"
HETZNER = "load-balancer.hetzner.cloud/"
