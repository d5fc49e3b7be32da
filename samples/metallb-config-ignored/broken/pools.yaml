apiVersion: v1
kind: ConfigMap
metadata:
  name: config
  namespace: metallb-system
data:
  config: |
    address-pools:
      - name: office
        protocol: layer2
        addresses:
          - 192.0.2.200-192.0.2.219
