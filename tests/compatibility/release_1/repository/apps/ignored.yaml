apiVersion: v1
kind: Service
metadata: {name: by-comment-above, namespace: shop}
spec:
  selector: {app: web}
  ports:
    - port: 80
      # cluster-auditor: ignore[target-port-missing] it is mended elsewhere
      targetPort: htp
---
apiVersion: v1
kind: Service
metadata: {name: by-comment-beside, namespace: shop}
spec:
  selector: {app: web}
  ports:
    - port: 80
      targetPort: htp # cluster-auditor: ignore[all]
---
apiVersion: v1
kind: Service
metadata:
  name: by-annotation
  namespace: shop
  annotations:
    cluster-auditor/ignore: target-port-missing, port
spec:
  selector: {app: web}
  ports: [{port: 80, targetPort: htp}]
---
apiVersion: v1
kind: Service
metadata:
  name: by-family
  namespace: shop
  annotations:
    cluster-auditor/ignore: selector
spec:
  selector: {app: wbe}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: v1
kind: Service
metadata: {name: by-config, namespace: shop}
spec:
  selector: {app: web}
  ports: [{port: 80, targetPort: htp}]
