node_taints:
  - dedicated=edge:noschedule
