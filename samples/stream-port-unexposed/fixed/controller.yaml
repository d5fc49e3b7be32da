apiVersion: apps/v1
kind: Deployment
metadata:
  name: ingress-nginx
  namespace: edge
spec:
  selector:
    matchLabels: {app: ingress-nginx}
  template:
    metadata:
      labels: {app: ingress-nginx}
    spec:
      containers:
        - name: controller
          image: registry.k8s.io/ingress-nginx/controller:v1.12.1
          args:
            - /nginx-ingress-controller
            - --tcp-services-configmap=edge/tcp-services
          ports:
            - {name: http, containerPort: 80}
            - {name: shop, containerPort: 9000}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: tcp-services
  namespace: edge
data:
  "9000": shop/shop:80
