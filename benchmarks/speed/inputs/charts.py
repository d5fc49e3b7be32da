"""Forty published charts. Most are exporters; one is large, and one has 4 MB of CRDs."""

from benchmarks.speed.inputs.common import Edit, Fault, Files, Target, edited, names, seed

_RULE = "target-port-missing"
_CI = [
    "ingress: {enabled: true, className: public}\n",
    "serviceMonitor: {enabled: true}\n",
    "networkPolicy: {enabled: true}\nreloader: {enabled: true}\n",
    "service: {type: NodePort}\n",
    "replicas: 3\ndisruptionBudget: {enabled: true}\n",
    "commonLabels: {team: metrics}\n",
    "extraEnv: {REGION: north}\n",
    "logLevel: debug\n",
]
_COLLECTOR_VALUES = """\
  # Reads the {name} counters. A shorter interval costs the server more.
  # Add patterns to `skip` to leave out series that nobody looks at.
  {name}:
    enabled: {enabled}
    interval: 30s
    skip: []

"""
_COLLECTOR_FLAGS = """\
{{- with .Values.collectors.NAME }}
{{- if .enabled }}
- --collect.NAME={{ .interval }}
{{- range .skip }}
- {{ printf "--skip.NAME=%s" . | quote }}
{{- end }}
{{- end }}
{{- end }}
"""
_ALERT = """\
        - alert: GROUPNUMBER
          expr: rate(GROUP_errors_total{job="{{ .Release.Name }}"}[5m]) > NUMBER
          for: {{ dig "GROUPNUMBER" "for" "15m" .Values.commonLabels }}
          labels:
            severity: {{ dig "GROUPNUMBER" "severity" "warning" .Values.commonLabels }}
            {{- with .Values.commonLabels }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          annotations:
            summary: GROUP has failed more than NUMBER times a second for a while.
"""
_ALERTS = """\
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name }}-GROUP
spec:
  groups:
    - name: GROUP
      rules:
"""
_CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kind{n}s.example.org
spec:
  group: example.org
  names: {{kind: Kind{n}, plural: kind{n}s}}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
"""
_PROPERTY = """\
            field{n}:
              description: |-
                One setting of the resource, at the length at which an operator's
                authors explain such a thing to those who are going to use it.
              type: string
"""


def _slip(chart: str) -> Edit:
    return Edit(f"{chart}/values.yaml", "targetPort: metrics", "targetPort: scrape")


# Each chart, with the number of its `ci/*-values.yaml` files.
CHARTS = {f"charts/{name}": (0, 2, 0, 1, 3, 0, 2, 8)[n % 8] for n, name in enumerate(names(40))}
_LARGE, _WITH_CRDS, *_REST = CHARTS
_FAULTY, _NAMED = _REST[6::14], _REST[4]

FAULTS = [Fault(_RULE, _slip(chart).path) for chart in _FAULTY]
TARGET = Target(_NAMED, Edit(_slip(_NAMED).path, "info", "warn"), _slip(_NAMED), _RULE)


def _chart(folder: str, collectors: int) -> dict[str, str]:
    app = folder.rpartition("/")[2]
    files = seed("exporter", folder, APP=app)
    keys = [name.replace("-", "_") for name in names(collectors)]
    files[f"{folder}/values.yaml"] += "".join(
        _COLLECTOR_VALUES.format(name=key, enabled="false" if n % 3 else "true")
        for n, key in enumerate(keys)
    )
    flags = "".join(_COLLECTOR_FLAGS.replace("NAME", key) for key in keys)
    files[f"{folder}/templates/_flags.tpl"] = (
        f'{{{{- define "{app}.collectors" -}}}}\n{flags}{{{{- end }}}}\n'
    )
    return files | {f"{folder}/ci/{n}-values.yaml": _CI[n] for n in range(CHARTS[folder])}


def collection() -> Files:
    for n, folder in enumerate(CHARTS):
        files = _chart(folder, 150 if folder == _LARGE else 10 + n % 5 * 8)
        yield from (edited(files, _slip(folder)) if folder in _FAULTY else files).items()
    alerts = "".join(_ALERT.replace("NUMBER", str(n)) for n in range(9))
    for group in (f"group{n}" for n in range(120)):
        yield f"{_LARGE}/templates/alerts/{group}.yaml", (_ALERTS + alerts).replace("GROUP", group)
    properties = "".join(_PROPERTY.format(n=n) for n in range(1650))
    for n in range(10):
        yield f"{_WITH_CRDS}/templates/crd-{n}.yaml", _CRD.format(n=n) + properties
