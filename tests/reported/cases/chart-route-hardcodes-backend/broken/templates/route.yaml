apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: {{ .Release.Name }}
spec:
  parentRefs:
    - name: public
      namespace: gateways
  hostnames: [app.example.org]
  rules:
    - backendRefs:
        - name: proxy-public
          port: 80
