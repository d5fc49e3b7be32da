"""The inputs that are one small edit away from a sample, and what each does to the verdicts."""

import yaml

from auditor.engine.grouping.clusters import assembled_clusters
from auditor.engine.project.request import Request, open_project
from auditor.engine.results.examination import examine
from tests.inputs.samples import lay_out
from tests.remembering import fresh_registry

# What these mean is for the readers and the schema to say, and not for a rule.
_FRAME = ("apiVersion", "kind", "image")
_SLOW = ("Chart.yaml", "kustomization.yaml", "group_vars/", "hosts.", ".tf")


def is_quick(files):
    return not any(mark in name for name in files for mark in _SLOW)


def effects(files, folder):
    """Each change to the verdicts, above the edits that make it."""
    lay_out(files, folder)
    usual, edits = _verdicts(folder), {}
    for name, data in files.items():
        for edit, text in _edited(name, data.decode()):
            (folder / name).write_text(text)
            verdicts = _verdicts(folder)
            signs = (("-", usual - verdicts), ("+", verdicts - usual))
            effect = "\n".join(f"{sign}{each}" for sign, some in signs for each in sorted(some))
            edits.setdefault(effect, []).append(edit)
        (folder / name).write_bytes(data)
    for effect in filter(None, edits):
        yield from (effect, *(f"    {edit}" for edit in edits[effect]))


def _verdicts(folder):
    registry, request = fresh_registry(), Request([folder], root=folder)
    verdicts = set()
    for assembled in assembled_clusters(open_project(request, registry), request, registry):
        raised, questions = examine(
            registry.rules.values(), assembled.cluster, None, registry.failures
        )
        verdicts |= {_verdict(rule, found) for rule, found in raised}
        verdicts |= {f"open {each.subject.partition('/')[0]}" for each in questions}
    assert registry.failures.sorted() == []
    return verdicts


def _verdict(rule, found):
    """With the key of the blamed field, how many others are shown, and what else comes with it."""
    key = next((key for key in reversed(found.at.field.path) if isinstance(key, str)), "")
    extras = {"doubts": found.unless, "related": found.related, "breaks": found.breaks}
    counts = [f"{len(some)} {word}" for word, some in extras.items() if some]
    about = [key, *counts, "fix" if found.fix else ""]
    return f"{found.level or rule.level} {rule.id} ({'; '.join(filter(None, about))})"


def _edited(name, text):
    if name.endswith((".yaml", ".yml")):
        try:
            documents = list(yaml.load_all(text, yaml.CSafeLoader))
        except yaml.YAMLError:
            return
        texts = [_dumped(document) for document in documents]
        for index, document in enumerate(documents):
            kind = document.get("kind", name) if isinstance(document, dict) else name
            kind += f"#{index}" if index else ""
            for verb, path, changed in _changed(document):
                if (verb, path) == ("drop", ".metadata.name"):
                    continue  # the API server refuses that, whatever the kind
                parts = [*texts[:index], _dumped(changed), *texts[index + 1 :]]
                yield f"{verb} {kind}{path}", "---\n".join(parts)
    elif not name.endswith((".toml", ".json", ".conflist")):
        yield from ((f"drop {name}: {line}", rest) for line, rest in _without_a_line(text))


def _dumped(document):
    return yaml.dump(document, Dumper=yaml.CSafeDumper, sort_keys=False)


def _changed(value):
    if isinstance(value, dict):
        for key, child in value.items():
            if key not in _FRAME:
                if _is_leaf(child):
                    yield "drop", f".{key}", {k: v for k, v in value.items() if k != key}
                for verb, path, new in _changed(child):
                    yield verb, f".{key}{path}", value | {key: new}
    elif isinstance(value, list):
        for index, child in enumerate(value):
            for verb, path, new in _changed(child):
                yield verb, f".{index}{path}", [*value[:index], new, *value[index + 1 :]]
    elif isinstance(value, bool):
        yield "flip", "", not value
    elif isinstance(value, int):
        yield "raise", "", value + 1
    elif isinstance(value, str) and "\n" in value:
        yield from (("drop", f": {line}", rest) for line, rest in _without_a_line(value))
    elif isinstance(value, str) and value:
        yield "mistype", "", value + value[-1]


def _is_leaf(value):
    """Dropping all that an object holds says no more than dropping each part."""
    if isinstance(value, list):
        return not any(isinstance(item, dict) for item in value)
    return not isinstance(value, dict) or not value


def _without_a_line(text):
    lines = text.splitlines(keepends=True)
    for index, line in enumerate(lines):
        if (words := line.strip()) and words[0] != "#" and words[-1] not in "{}":
            yield words[:70], "".join(lines[:index] + lines[index + 1 :])
