sysctl_overwrite:
  vm.swappiness: 1
  net.ipv4.ip_forward: 1
