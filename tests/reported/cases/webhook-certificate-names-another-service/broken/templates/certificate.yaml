apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ include "guard.fullname" . }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: {{ include "guard.fullname" . }}
spec:
  secretName: {{ include "guard.fullname" . }}-cert
  issuerRef:
    name: {{ include "guard.fullname" . }}
  dnsNames:
    - guard-webhook.{{ .Release.Namespace }}.svc
