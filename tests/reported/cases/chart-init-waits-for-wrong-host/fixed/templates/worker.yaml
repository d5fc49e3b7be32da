apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}-{{ .Chart.Name }}-worker
spec:
  selector:
    matchLabels:
      app: {{ .Release.Name }}-{{ .Chart.Name }}-worker
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}-{{ .Chart.Name }}-worker
    spec:
      containers:
        - name: app
          image: registry.example/app:2.1.0
      initContainers:
        - name: wait
          image: busybox:1.36
          command:
            - sh
            - -c
            - until nc -z {{ .Release.Name }}-{{ .Chart.Name }}-server 80; do sleep 2; done
