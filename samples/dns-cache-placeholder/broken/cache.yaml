apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-cache, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: node-cache}
  template:
    metadata:
      labels: {app: node-cache}
    spec:
      hostNetwork: true
      dnsPolicy: Default
      volumes:
        - name: config
          configMap: {name: node-local-dns}
      containers:
        - name: node-cache
          image: registry.k8s.io/dns/k8s-dns-node-cache:1.25.0
          args: ["-localip", "169.254.20.10"]
          volumeMounts:
            - {name: config, mountPath: /etc/coredns}
