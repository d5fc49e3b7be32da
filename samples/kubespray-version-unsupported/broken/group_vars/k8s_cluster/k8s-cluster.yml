kube_version: v1.31.4
