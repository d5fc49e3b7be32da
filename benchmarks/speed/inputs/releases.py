"""Fifty Flux releases of one chart that is built on a large library chart. A fifth are faulty."""

import textwrap

from benchmarks.speed.inputs.common import Edit, Fault, Files, Target, names, seed

CHART = "charts/application"
_OPTIONS = 110  # the library has a template file for each
_VALUES = """\
controllers:
  main:
    containers:
      app:
        image: {{repository: images.example.org/{app}, tag: 1.0.0}}
        env: {{INSTANCE: "{{{{ .Release.Name }}}}", LOG_LEVEL: info, TZ: UTC}}
        ports:
          - {{name: web, containerPort: 8080}}
          - {{name: metrics, containerPort: 9090}}
        resources: {{requests: {{cpu: 50m}}, limits: {{memory: 1Gi}}}}
services:
  web:
    controller: main
    ports:
      http:
        port: 80
        targetPort: {target}
  metrics:
    controller: main
    monitor: metrics
    ports:
      metrics:
        port: 9090
ingresses:
  web: {{host: {app}.example.org, service: web, port: http}}
"""
_RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: {app}, namespace: team-{team}}}
spec:
  interval: 1h
  chart:
    spec:
      chart: ./{chart}
      sourceRef: {{kind: GitRepository, name: flux-system, namespace: flux-system}}
  values:
"""
_ROOT = """\
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec:
  path: ./apps
  sourceRef: {kind: GitRepository, name: flux-system}
"""
_OPTION = """\
{{/* Merges what the chart, the release and the item say of one option, and checks the result. */}}
{{- define "library.NAME" -}}
{{- $default := .root.Values.options.NAME }}
{{- $given := dig "options" "NAME" dict .item }}
{{- $option := mustMergeOverwrite (deepCopy $default) $given | toYaml | fromYaml }}
{{- if not (kindIs "bool" $option.enabled) }}
{{- fail (printf "%s: options.NAME.enabled must be true or false" .id) }}
{{- end }}
{{- if not (has $option.strategy (list "merge" "replace")) }}
{{- fail (printf "%s: options.NAME.strategy must be merge or replace" .id) }}
{{- end }}
{{- range $key, $value := $option.entries }}
{{- if kindIs "map" $value }}
{{- $_ := set $option.entries $key (toJson $value) }}
{{- else if kindIs "slice" $value }}
{{- $_ := set $option.entries $key (join "," $value) }}
{{- else if contains "{{" (toString $value) }}
{{- $_ := set $option.entries $key (tpl $value $.root) }}
{{- end }}
{{- end }}
{{- if $option.enabled }}
{{- if eq $option.strategy "merge" }}
{{- $_ := merge $option.entries $default.entries }}
{{- end }}
example.org/NAME: {{ toJson $option.entries | quote }}
{{- end }}
{{- end }}
"""
_OPTION_VALUES = """\
  # Applies to every item that does not set it.
  NAME:
    enabled: false
    # Either merge or replace.
    strategy: merge
    entries:
      level: 1
"""

VALUES = {
    app: _VALUES.format(app=app, target="web" if n % 5 else "site")
    for n, app in enumerate(names(50))
}
FAULTS = [Fault("target-port-missing", f"apps/{app}/release.yaml") for app in list(VALUES)[::5]]
_NAMED = f"apps/{list(VALUES)[22]}"
TARGET = Target(
    _NAMED,
    Edit(f"{_NAMED}/release.yaml", "tag: 1.0.0", "tag: 1.0.1"),
    Edit(f"{_NAMED}/release.yaml", "targetPort: web", "targetPort: site"),
    "target-port-missing",
)


def repository() -> Files:
    yield from seed("application", CHART).items()
    library, options = f"{CHART}/charts/library", [f"option{n}" for n in range(_OPTIONS)]
    for name in options:
        yield f"{library}/templates/options/_{name}.tpl", _OPTION.replace("NAME", name)
    calls = "".join(f'{{{{- include "library.{name}" . }}}}\n' for name in options)
    helper = f'{{{{- define "library.options" -}}}}\nexample.org/managed: "yes"\n{calls}'
    yield f"{library}/templates/_options.tpl", helper + "{{- end }}\n"
    defaults = "".join(_OPTION_VALUES.replace("NAME", name) for name in options)
    yield f"{library}/values.yaml", f"options:\n{defaults}"
    yield "clusters/main/apps.yaml", _ROOT
    for n, (app, values) in enumerate(VALUES.items()):
        head = _RELEASE.format(app=app, team=n % 6, chart=CHART)
        yield f"apps/{app}/release.yaml", head + textwrap.indent(values, "    ")


def without_flux() -> Files:
    """The same releases as values files and a Helmfile, for the programs that they are timed by."""
    yield from ((path, text) for path, text in repository() if path.startswith(CHART))
    yield from ((f"{app}.yaml", values) for app, values in VALUES.items())
    entries = (f"  - {{name: {app}, chart: ./{CHART}, values: [{app}.yaml]}}\n" for app in VALUES)
    yield "helmfile.yaml", f"releases:\n{''.join(entries)}"
