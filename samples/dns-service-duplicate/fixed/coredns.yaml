apiVersion: v1
kind: Service
metadata:
  name: coredns
  namespace: kube-system
spec:
  clusterIP: 10.233.0.3
  selector:
    k8s-app: kube-dns
  ports:
    - name: dns
      port: 53
      protocol: UDP
      targetPort: dns
    - name: dns-tcp
      port: 53
      protocol: TCP
      targetPort: dns-tcp
