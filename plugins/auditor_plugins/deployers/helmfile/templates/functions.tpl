{{/*
Helmfile's own functions, for Helm's engine. Each is given a dict with `args`, and sets `result`
in it, so that the value keeps its type. What only the deployment knows is a placeholder.
*/}}

{{/* Of a list: a placeholder if any item holds one, else nothing. */}}
{{- define "helmfile.unknown" -}}
  {{- $found := "" -}}
  {{- range . -}}
    {{- if and (kindIs "string" .) (contains "__UNKNOWN_" .) }}{{ $found = "__UNKNOWN_VALUE__" }}{{ end -}}
  {{- end -}}
  {{- $found -}}
{{- end -}}

{{- define "helmfile.env" -}}
  {{- $name := regexReplaceAll "[^A-Z0-9]+" (first .args | toString | upper) "_" -}}
  {{- $_ := set . "result" (printf "__UNKNOWN_%s__" $name) -}}
{{- end -}}

{{/* Helmfile stops at a missing key, so where it works, a flag or a secret gives the value. */}}
{{- define "helmfile.get" -}}
  {{- $value := last .args -}}
  {{- $missing := false -}}
  {{- range compact (splitList "." (first .args)) -}}
    {{- if and (kindIs "map" $value) (hasKey $value .) -}}
      {{- $value = get $value . -}}
    {{- else if include "helmfile.unknown" (list $value .) -}}
      {{- $value = "__UNKNOWN_VALUE__" -}}
    {{- else -}}
      {{- $missing = true -}}
      {{- $value = dict -}}
    {{- end -}}
  {{- end -}}
  {{- $default := ternary (index .args 1) "__UNKNOWN_VALUE__" (eq (len .args) 3) -}}
  {{- $_ := set . "result" (ternary $default $value $missing) -}}
{{- end -}}

{{/* As `index`, but a key that is missing on the way gives a placeholder, as in `get`. */}}
{{- define "helmfile.index" -}}
  {{- $value := first .args -}}
  {{- range rest .args -}}
    {{- if or (kindIs "invalid" $value) (include "helmfile.unknown" (list $value .)) -}}
      {{- $value = "__UNKNOWN_VALUE__" -}}
    {{- else -}}
      {{- $value = index $value . -}}
    {{- end -}}
  {{- end -}}
  {{- $_ := set . "result" $value -}}
{{- end -}}

{{- define "helmfile.getOrNil" -}}
  {{- include "helmfile.get" (set . "args" (list (first .args) nil (last .args))) -}}
{{- end -}}

{{- define "helmfile.setValueAtPath" -}}
  {{- $keys := splitList "." (first .args) -}}
  {{- $holder := last .args -}}
  {{- range initial $keys }}{{ $holder = get $holder . }}{{ end -}}
  {{- $_ := set $holder (last $keys) (index .args 1) -}}
  {{- $_ := set . "result" (last .args) -}}
{{- end -}}

{{- define "helmfile.toYaml" -}}
  {{- $_ := set . "result" (printf "%s\n" (toYaml (first .args))) -}}
{{- end -}}

{{- define "helmfile.fromYaml" -}}
  {{- $value := fromYaml (first .args) -}}
  {{- if hasKey $value "Error" -}}
    {{- $value = or (include "helmfile.unknown" .args) (fromYamlArray (first .args)) -}}
  {{- end -}}
  {{- $_ := set . "result" $value -}}
{{- end -}}

{{/* A question to the auditor. One without an answer stops the run, which is repeated with it. */}}
{{- define "helmfile.ask" -}}
  {{- $question := join ":" .args | b64enc -}}
  {{- $answers := include "helmfile.answers" . | b64dec | fromJson -}}
  {{- if and (ne (first .args) "tpl") (include "helmfile.unknown" .args) -}}
    {{- $_ := set . "result" "__UNKNOWN_VALUE__" -}}
  {{- else if hasKey $answers $question -}}
    {{- $_ := set . "result" (get $answers $question) -}}
  {{- else -}}
    {{- fail (printf "helmfile-asks:%s:" $question) -}}
  {{- end -}}
{{- end -}}

{{- define "helmfile.tpl" -}}
  {{- $_ := set . "result" (first .args) -}}
  {{- if contains "{{" (first .args) -}}
    {{- $call := dict "args" (list "tpl" (first .args)) -}}
    {{- include "helmfile.ask" $call -}}
    {{- $_ := set . "result" (tpl $call.result (last .args)) -}}
  {{- end -}}
{{- end -}}
