apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "guard.fullname" . }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: guard
      app.kubernetes.io/instance: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: guard
        app.kubernetes.io/instance: {{ .Release.Name }}
    spec:
      volumes:
        - name: cert
          secret:
            secretName: {{ include "guard.fullname" . }}-cert
      containers:
        - name: main
          image: registry.example.com/shop/app:1.4.2
          ports:
            - name: https
              containerPort: 9443
          volumeMounts:
            - name: cert
              mountPath: /certs
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "guard.fullname" . }}-webhook
spec:
  selector:
    app.kubernetes.io/name: guard
    app.kubernetes.io/instance: {{ .Release.Name }}
  ports:
    - name: https
      port: 443
      targetPort: https
