apiVersion: projectcalico.org/v3
kind: BGPConfiguration
metadata:
  name: default
spec:
  asNumber: 64512
  serviceLoadBalancerIPs:
    - cidr: 192.168.40.192/27
