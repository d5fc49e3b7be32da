node_taints:
  - dedicated=batch:NoSchedule
