apiVersion: v1
kind: ConfigMap
metadata:
  name: config
  namespace: metallb-system
data:
  config: |
    address-pools:
      - name: edge
        protocol: layer2
        addresses: [10.31.4.80/32]
      - name: edge-two
        protocol: layer2
        addresses: [10.31.4.200/32]
