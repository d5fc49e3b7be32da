apiVersion: v1
kind: Service
metadata:
  name: kube-proxy-metrics
  namespace: kube-system
spec:
  clusterIP: None
  selector: {k8s-app: kube-proxy}
  ports:
    - name: metrics
      port: 10249
