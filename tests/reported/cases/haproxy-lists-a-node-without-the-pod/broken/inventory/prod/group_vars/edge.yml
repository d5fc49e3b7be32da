node_labels:
  role: edge
