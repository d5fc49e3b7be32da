"""A release's entry, with what it inherits and with its own templates evaluated."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct

from auditor.api import Field
from auditor.documents.derived import combine, rewrite
from auditor.documents.fields import descend
from auditor_plugins.deployers.helmfile.files import Files, Scope, is_unknown
from auditor_plugins.deployers.helmfile.states import State
from auditor_plugins.deployers.helmfile.templates.evaluator import each
from auditor_plugins.deployers.helmfile.templates.translation import GUESS, UNKNOWN

_MAX_ROUNDS = 6  # Helmfile's own limit
_TEMPLATED = ("name", "chart", "namespace", "version", "labels", "hooks")
_PATHS = ("values", "secrets")


class Release(Struct, frozen=True):
    """`spec` has the scalars and mappings. `lists` has the items that each layer adds."""

    state: State
    spec: Field
    lists: Mapping[str, list[Field]]
    whole: bool = True

    def items(self, *keys: str) -> list[Field]:
        return [item for key in keys for item in self.lists.get(key, ())]

    @property
    def name(self) -> str:
        return self.spec["name"].text

    @property
    def namespace(self) -> str:
        return self.state.last("namespace").text or self.spec["namespace"].text

    @property
    def context(self) -> str:
        state = self.state
        own = state.last("kubeContext").text or self.spec["kubeContext"].text
        return own or state.environment.context or state.last("helmDefaults")["kubeContext"].text

    @property
    def scope(self) -> Scope:
        spec, outer = self.spec, self.state.environment.scope
        about = {
            "Name": self.name,
            "Namespace": self.namespace,
            "Chart": spec["chart"].text,
            "ChartVersion": spec["version"].text,
            "KubeContext": self.context,
            "Labels": {key: label.text for key, label in spec["labels"].items()},
        }
        namespace = self.state.last("namespace").text or outer.data["Namespace"]
        return Scope(outer.data | {"Namespace": namespace, "Release": about}, outer.values)

    @property
    def is_installed(self) -> bool | None:
        """`None` if only the deployment can tell."""
        spec = self.spec
        condition = spec["conditionTemplate"] or spec["condition"]
        switches = [spec["installedTemplate"] or spec["installed"], condition]
        if condition.text.endswith(".enabled"):
            switch = descend(self.state.environment.scope.values, condition.text.split(".")[:-1])
            if not isinstance(switch.value, dict):
                return None
            switches[1] = switch["enabled"] or switch.with_value(False)
        words = [switch.text.strip() for switch in switches]
        if any(word.lower() in ("false", "no", "off") for word in words):
            return False
        return None if any(map(is_unknown, words)) else True


def read_release(entry: Field, state: State, files: Files) -> Release:
    parts: dict[str, Field] = {}
    lists: dict[str, list[Field]] = {}
    named = [item["template"].text for item in entry["inherit"]]
    by_default = state.last("defaultInherit")
    implied = [name for name in by_default.texts or [by_default.text] if name not in ("", *named)]
    templates, whole = state.last("templates"), state.environment.whole
    layers = [layer for name in implied for layer in _layers(templates[name], templates, (name,))]
    labels: dict[str, Field] = {}
    for layer, left_out in (*layers, *_layers(entry, templates, ())):
        whole = whole and bool(layer)
        for key, value in layer.items():
            if key in left_out:
                continue
            if isinstance(value.value, list):
                lists.setdefault(key, []).extend(value)
            elif key == "labels":
                labels |= dict(value.items())
            elif key not in parts or value.value not in (None, "", False):
                parts[key] = value  # To Helmfile's merge, `false` is as empty as a missing key.
    parts["labels"] = combine(labels | dict(state.last("commonLabels").items()), entry["labels"])
    return _evaluated(Release(state, combine(parts, entry), lists, whole), files)


def _layers(
    spec: Field, templates: Field, open_names: tuple[str, ...]
) -> Iterator[tuple[Field, tuple[str, ...]]]:
    """Each inherited template and then `spec`, with the keys that are not taken from it."""
    for item in spec["inherit"]:
        if (name := item["template"].text) not in open_names:
            for layer, left_out in _layers(templates[name], templates, (*open_names, name)):
                yield layer, (*left_out, *item["except"].texts)
    yield spec, ()


def _evaluated(release: Release, files: Files) -> Release:
    """The fields may refer to each other, so they are evaluated until nothing changes."""
    state, spec = release.state, release.spec
    parts = {key: part for key, part in spec.items() if _is_templated(key, part)}
    items = [item for key, lst in release.lists.items() for item in lst if _is_templated(key, item)]
    texts = {leaf.text for field in (*parts.values(), *items) for leaf in field.leaves()}
    templates = sorted(text for text in texts if "{{" in text)
    current = release
    for _ in range(_MAX_ROUNDS if templates else 0):
        data = current.scope.data
        outputs = _outputs(templates, state.folder, data, files)

        def filled(key: str, field: Field, outputs: dict[str, str] = outputs) -> Field:
            if not _is_templated(key, field):
                return field
            return rewrite(field, lambda text: (outputs.get(text, text), ()))

        current = Release(
            state,
            combine({key: filled(key, part) for key, part in spec.items()}, spec),
            {key: [filled(key, item) for item in lst] for key, lst in release.lists.items()},
            release.whole,
        )
        if current.scope.data["Release"] == data["Release"]:
            break
    return current


def _outputs(
    templates: list[str], folder: str, data: dict[str, Any], files: Files
) -> dict[str, str]:
    def evaluate(text: str) -> str:
        output = files.evaluator.evaluate(text, folder, data)
        return UNKNOWN if output.failed_line or GUESS in output.text else output.text

    return dict(zip(templates, each(evaluate, templates), strict=True))


def _is_templated(key: str, field: Field) -> bool:
    return key in _TEMPLATED or key.endswith("Template") or (key in _PATHS and bool(field.text))
