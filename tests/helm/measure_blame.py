"""Measures how often a planted typo is blamed on its own line: `measure_blame.py CHECKOUT...`.

A typo counts when it shows in a Service's selector or targetPort. No file is written.
"""

import re
import sys
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

from auditor.api import Cache, ChartReference, Options, Resource, Workspace
from auditor_plugins.helm import cluster_auditor_load

TYPO = "zq"
ENTRY = re.compile(r"(\s*(?:- )?)([\w./-]+):(.*)")


def service_fields(root, chart, buffers=None):
    context = SimpleNamespace(workspace=Workspace(root, buffers), options=Options(), cache=Cache())
    for fact in cluster_auditor_load(ChartReference(chart), context):
        if isinstance(fact, Resource) and fact.kind == "Service":
            yield from (field for _, field in fact.spec["selector"].items())
            yield from filter(None, (port["targetPort"] for port in fact.spec["ports"]))


def role_of(path):
    if path.name == "values.yaml":
        return "values"
    if path.suffix == ".tpl":
        return "helper"
    if path.suffix in (".yaml", ".yml") and re.search(r'kind: *"?Service\b', path.read_text()):
        return "template" if "templates" in path.parts else "file"
    return None


def typos(line, role, fields):
    if not (match := ENTRY.fullmatch(line)):
        return
    indent, key, rest = match.groups()
    value = rest.split(" #")[0].strip().strip("\"'")
    if role == "values":
        if key == "nameOverride" or value in {field.text for field in fields}:
            yield f"{indent}{key}: bad{TYPO}"
        elif value == "{}" and re.search("selector|label", key, re.IGNORECASE):
            yield f"{indent}{key}: {{key{TYPO}: x}}"
    elif value and key in {field.path[-1] for field in fields}:
        yield f"{indent}{key}: {value.replace('| quote', '')}{TYPO}"
        if key != "targetPort":
            yield f"{indent}{key}{TYPO}:{rest}"


def verdicts(root, folder):
    chart = folder.relative_to(root).as_posix()
    fields = list(service_fields(root, chart))
    for path in sorted(filter(Path.is_file, folder.rglob("*"))) if fields else ():
        role, name = role_of(path), path.relative_to(root).as_posix()
        lines = path.read_text().split("\n") if role else []
        for index, line in enumerate(lines):
            for typo in typos(line, role, fields):
                text = "\n".join([*lines[:index], typo, *lines[index + 1 :]])
                changed = list(service_fields(root, chart, {name: text.encode()}))
                candidates = (side for field in changed for side in (field.key, field))
                if hit := next((side for side in candidates if TYPO in side.text), None):
                    yield role, verdict(hit, (name, index + 1))


def verdict(field, planted):
    places = [(at.path, at.line) for at in (field.locate(), *(at for at, _ in field.trail()))]
    if planted not in places:
        print("missed:", *planted)
        return "missed"
    return "first" if places[0] == planted else "related"


if __name__ == "__main__":
    counts = Counter(
        result
        for checkout in map(Path, sys.argv[1:])
        for metadata in sorted(checkout.glob("*/*/Chart.yaml"))
        for result in verdicts(checkout, metadata.parent)
    )
    for (role, outcome), count in sorted(counts.items()):
        print(role, outcome, count)
