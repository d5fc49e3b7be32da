{{- if .Values.route.enabled }}
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "APP.metadata" . | nindent 2 }}
spec:
  parentRefs: {{ toJson .Values.route.parentRefs }}
  hostnames: {{ toJson .Values.route.hostnames }}
  rules:
    - backendRefs:
        - name: {{ include "APP.fullname" . }}
          port: {{ .Values.service.port }}
{{- end }}
