apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-configure
  annotations:
    helm.sh/hook: post-install,post-upgrade
spec:
  template:
    metadata:
      labels:
        app: broker-configure
    spec:
      restartPolicy: Never
      containers:
        - name: configure
          image: registry.example/broker-tools:1.4.0
