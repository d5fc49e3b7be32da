{{- if and .Values.serviceMonitor.enabled (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1") }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "APP.fullname" . }}
  namespace: {{ .Values.serviceMonitor.namespace | default (include "APP.namespace" .) }}
spec:
  namespaceSelector:
    matchNames: [{{ include "APP.namespace" . }}]
  selector:
    matchLabels:
      {{- include "APP.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- with .Values.serviceMonitor.relabelings }}
      relabelings:
        {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
