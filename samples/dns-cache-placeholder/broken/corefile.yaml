apiVersion: v1
kind: ConfigMap
metadata: {name: node-local-dns, namespace: kube-system}
data:
  Corefile: |
    __PILLAR__DNS__DOMAIN__:53 {
        bind 169.254.20.10
        forward . __PILLAR__CLUSTER__DNS__
    }
