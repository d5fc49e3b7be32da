apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  selector:
    matchLabels:
      {{- include "edge.labels" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "edge.labels" . | nindent 8 }}
    spec:
      containers:
        - name: proxy
          image: example.com/edge:1.0
          ports:
            - name: https
              containerPort: 8443
