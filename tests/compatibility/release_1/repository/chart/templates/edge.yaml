apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
  labels:
    app: edge
spec:
  containers:
    - name: edge
      image: edge
      ports: [{name: http, containerPort: 8080}]
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    app: edge
  ports:
    - port: {{ .Values.port }}
      targetPort: {{ .Values.target }}
---
apiVersion: v1
kind: Service
metadata:
  name: by-template-comment
spec:
  selector:
    {{/* cluster-auditor: ignore[service-selects-no-pods] */}}
    app: egde
  ports: [{port: 80, targetPort: http}]
