apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-metrics
  namespace: cd
spec:
  podSelector:
    matchLabels:
      app: updater
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: http
