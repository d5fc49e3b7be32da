apiVersion: v1
kind: Secret
metadata:
  name: {{ .Values.tls.secretName }}
type: kubernetes.io/tls
stringData:
  tls.crt: {{ .Values.tls.certificate }}
  tls.key: {{ .Values.tls.key }}
