apiVersion: route.openshift.io/v1
kind: Route
metadata:
  name: shop
spec:
  to:
    kind: Service
    name: shop
  port:
    targetPort: http
