{{- include "library.all" . }}
