node_taints:
  - dedicated=edge:NoSchedule
