apiVersion: apps/v1
kind: Deployment
metadata:
  name: state-metrics
  namespace: monitoring
spec:
  selector:
    matchLabels:
      app: state-metrics
  template:
    metadata:
      labels:
        app: state-metrics
    spec:
      containers:
        - name: main
          image: registry.example.com/monitoring/exporter:2.14.0
          args:
            - --web.listen-address=127.0.0.1:8081
          readinessProbe:
            httpGet:
              path: /readyz
              port: 8443
              scheme: HTTPS
        - name: proxy
          image: quay.io/brancz/kube-rbac-proxy:v0.18.0
          args:
            - --secure-listen-address=:8443
            - --upstream=http://127.0.0.1:8081/
            - --ignore-paths=/readyz
          ports:
            - name: https
              containerPort: 8443
---
apiVersion: v1
kind: Service
metadata:
  name: state-metrics
  namespace: monitoring
spec:
  selector:
    app: state-metrics
  ports:
    - name: https
      port: 8443
      targetPort: https
