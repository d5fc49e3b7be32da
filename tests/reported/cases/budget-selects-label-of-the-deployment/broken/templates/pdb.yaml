{{- if .Values.pdb.create }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ .Release.Name }}-web
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "common.matchLabels" . | nindent 6 }}
      app.kubernetes.io/part-of: social
      app.kubernetes.io/component: web
{{- end }}
