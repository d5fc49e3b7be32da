kube_version: 1.31.4
