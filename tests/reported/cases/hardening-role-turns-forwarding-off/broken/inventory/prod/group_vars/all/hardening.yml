sysctl_overwrite:
  vm.swappiness: 1
