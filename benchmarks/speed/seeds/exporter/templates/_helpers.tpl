{{- define "APP.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "APP.fullname" -}}
{{ .Values.fullnameOverride | default (printf "%s-%s" .Release.Name (include "APP.name" .)) | trunc 63 }}
{{- end }}

{{- define "APP.namespace" -}}
{{ .Values.namespaceOverride | default .Release.Namespace }}
{{- end }}

{{- define "APP.selector" -}}
app.kubernetes.io/name: {{ include "APP.name" . }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "APP.labels" -}}
{{ include "APP.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- with .Values.commonLabels }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{- define "APP.metadata" -}}
name: {{ include "APP.fullname" . }}
namespace: {{ include "APP.namespace" . }}
labels:
  {{- include "APP.labels" . | nindent 2 }}
{{- end }}
