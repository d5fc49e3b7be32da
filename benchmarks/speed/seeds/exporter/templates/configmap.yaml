apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "APP.metadata" . | nindent 2 }}
data:
  collectors.yaml: |
    {{- toYaml .Values.collectors | nindent 4 }}
