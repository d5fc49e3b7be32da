{{- define "library.ingresses" -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "library.metadata" . | nindent 2 }}
spec:
  ingressClassName: public
  rules:
    - host: {{ .item.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ .root.Release.Name }}-{{ .item.service }}
                port:
                  name: {{ .item.port }}
{{- end }}
