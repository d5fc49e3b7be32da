server: https://192.168.40.10:6443
node-label:
  - role=edge
