node_labels:
  disk: nvme
