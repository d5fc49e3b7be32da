apiVersion: v1
kind: ConfigMap
metadata:
  name: config
  namespace: metallb-system
data:
  config: |
    address-pools:
    - name: default
      protocol: layer2
      addresses:
      - 10.0.11.120-10.0.11.159
    - name: public
      protocol: layer2
      auto-assign: false
      addresses:
      - 10.0.11.254/32
