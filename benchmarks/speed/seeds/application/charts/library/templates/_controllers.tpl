{{- define "library.controllers" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "library.metadata" . | nindent 2 }}
spec:
  replicas: {{ .item.replicas | default 1 }}
  selector:
    matchLabels:
      {{- include "library.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "library.selector" . | nindent 8 }}
      annotations:
        {{- include "library.options" . | nindent 8 }}
    spec:
      {{- if semverCompare ">=1.29-0" .root.Capabilities.KubeVersion.Version }}
      enableServiceLinks: false
      {{- end }}
      containers:
        {{- range $name, $container := .item.containers }}
        - {{ include "library.container" (dict "name" $name "item" $container) | fromYaml | toYaml | nindent 10 | trim }}
        {{- end }}
{{- end }}

{{- define "library.container" -}}
name: {{ .name }}
image: {{ .item.image.repository }}:{{ .item.image.tag }}
env:
  {{- range $name, $value := .item.env }}
  - name: {{ $name }}
    value: {{ $value | quote }}
  {{- end }}
ports: {{ toJson .item.ports }}
resources: {{ toJson .item.resources }}
{{- end }}
