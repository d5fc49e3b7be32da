apiVersion: apps/v1
kind: Deployment
metadata: {name: coredns, namespace: kube-system}
spec:
  selector:
    matchLabels: {k8s-app: kube-dns}
  template:
    metadata:
      labels: {k8s-app: kube-dns}
    spec:
      dnsPolicy: Default
      volumes:
        - name: config
          configMap: {name: coredns}
      containers:
        - name: coredns
          image: coredns/coredns:1.12.0
          volumeMounts:
            - {name: config, mountPath: /etc/coredns}
          readinessProbe:
            httpGet: {path: /ready, port: 8181}
