{{- define "library.all" -}}
{{- $_ := set . "Values" (mustMergeOverwrite (deepCopy .Values.library) (deepCopy .Values)) }}
{{- range $kind := list "controllers" "services" "ingresses" }}
{{- range $id, $given := get $.Values $kind }}
{{- $item := tpl (toYaml $given) $ | fromYaml }}
{{- $scope := dict "root" $ "id" $id "item" $item }}
{{- $_ := include "library.options" $scope }}
---
{{ include (print "library." $kind) $scope }}
{{- end }}
{{- end }}
{{- end }}

{{- define "library.selector" -}}
app.kubernetes.io/name: {{ .root.Release.Name }}
app.kubernetes.io/controller: {{ .item.controller | default .id }}
{{- end }}

{{- define "library.metadata" -}}
name: {{ .root.Release.Name }}-{{ .id }}
namespace: {{ .root.Release.Namespace }}
labels:
  {{- include "library.selector" . | nindent 2 }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}
