"""Runs `helm template` on a private copy, through the cache."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.encodings import decode
from auditor.documents.go_templates import ACTION, STRING
from auditor.documents.observations import observed
from auditor.external.allowance import Allowance
from auditor.external.cache import Cache, digest
from auditor.external.renderers import Renderer, identity_of

# Replaces chance and the clock in templates, so that an audit is the same from run to run.


def _first_of(character: str) -> str:
    # The length is the last argument, as it is for the functions that this stands for.
    return f'printf "%.[2]*[1]s" (repeat 4096 "{character}")'


_REPLACEMENTS = {
    "randAlphaNum": _first_of("x"),
    "randAlpha": _first_of("x"),
    "randAscii": _first_of("x"),
    "randNumeric": _first_of("1"),
    "uuidv4": '(print "aaaaaaaa-aaaa-4aaa-aaaa-aaaaaaaaaaaa")',
    "now": '(toDate "2006-01-02T15:04:05Z07:00" "2020-01-01T12:00:00Z")',
}
_NAMES = "|".join(_REPLACEMENTS)
_MENTION = re.compile(rf"\b(?:{_NAMES}|keys)\b".encode())
_STRING_OR_FUNCTION = re.compile(rf"{STRING}|/\*(?s:.*)|(?<![\w.$])(?:{_NAMES})\b")
_TOKEN = re.compile(rf"{STRING}|/\*(?s:.*)|'(?:\\.|[^'\\])'|(?<![\w.$])keys\b|[()|]|(?:\s-)?\}}\}}")


def steady(template: bytes) -> bytes:
    if not _MENTION.search(template):
        return template
    text = template.decode(errors="surrogateescape")
    return ACTION.sub(_steady_action, text).encode(errors="surrogateescape")


def _steady_action(action: re.Match[str]) -> str:
    text = _STRING_OR_FUNCTION.sub(lambda found: _REPLACEMENTS.get(found[0], found[0]), action[0])
    return _with_sorted_keys(text) if "keys" in text else text


def _with_sorted_keys(action: str) -> str:
    """`keys` gives another order on each run, so `sortAlpha` is piped after each call."""
    calls_keys = [False]  # for the command at each depth of parentheses

    def sorting(token: re.Match[str]) -> str:
        text = token[0]
        if text == "keys":
            calls_keys[-1] = True
        elif text == "(":
            calls_keys.append(False)
        elif text.strip() in ("|", ")", "}}", "-}}"):
            text = f" | sortAlpha {text}" if calls_keys.pop() else text
            if token[0] != ")" or not calls_keys:
                calls_keys.append(False)
        return text

    return _TOKEN.sub(sorting, action)


# Running Helm.

_SECTION = "helm-renders-2"  # the number changes with the way that a job is run
_HEADER = re.compile(r"^---\n# Source: (.+)\n", re.MULTILINE)
_UNPARSABLE = "templates/cluster-auditor-raw.yaml"
_SAMPLE = (
    ("template", "sample", "--namespace=a", "--include-crds", "--kube-version=1.30.0", "./chart"),
    {
        "chart/Chart.yaml": b"apiVersion: v2\nname: sample\nversion: 1.0.0\n",
        "chart/templates/a.yaml": b"kind: {{ .Chart.Name }}\n",
    },
)

_renderers: WeakKeyDictionary[Cache, Renderer] = WeakKeyDictionary()
_renderers_lock = Lock()


def renderer_for(cache: Cache) -> Renderer:
    """One for each audit, as each has a `Cache` of its own. Raises `MissingProgramError`."""
    with _renderers_lock:
        if cache not in _renderers:
            _renderers[cache] = Renderer("helm", _identity, _SAMPLE)
        return _renderers[cache]


@observed
def _identity() -> str:
    return identity_of("helm", "version")


@dataclass(frozen=True)
class Output:
    """`error` is empty on success. It may quote secret values, and is never shown as it is."""

    text: str
    error: str

    @cached_property
    def parts(self) -> list[tuple[str, str]]:
        """Each piece of output, after Helm's name for the file that wrote it."""
        pieces = _HEADER.split(self.text)
        return list(zip(pieces[1::2], pieces[2::2], strict=True))


class Job(Struct, frozen=True):
    """All that decides a render. `files` are the chart's, and `values` those given with `-f`."""

    helm: Renderer
    cache: Cache
    files: Mapping[str, bytes]
    values: tuple[bytes, ...]
    arguments: tuple[str, ...]

    def with_files(self, files: Mapping[str, bytes]) -> "Job":
        return replace(self, files={**self.files, **files})

    def with_arguments(self, *arguments: str) -> "Job":
        return replace(self, arguments=(*self.arguments, *arguments))

    def raw(self) -> "Job":
        """A job that prints what each template wrote, whole and whether or not it is YAML.

        `--debug` does that once any file fails to parse, so one such file is added.
        """
        return self.with_files({_UNPARSABLE: b"]"}).with_arguments("--debug")

    def run(self) -> Output:
        """Raises `IncompleteError`."""
        contents = (part for name in sorted(self.files) for part in (name, self.files[name]))
        key = digest(
            self.helm.identity, digest(*self.arguments), digest(*self.values), digest(*contents)
        )
        if cached := self.cache.get(_SECTION, key):
            return Output(*json.loads(cached))
        output = self._run_helm()
        self.cache.put(_SECTION, key, json.dumps([output.text, output.error]).encode())
        return output

    def _run_helm(self) -> Output:
        values = {f"values-{index}.yaml": data for index, data in enumerate(self.values)}
        copy = {
            f"chart/{name}": steady(data) if "templates" in name.split("/") else data
            for name, data in self.files.items()
        }
        files = copy | values
        render = self.helm.render(
            ["template", *self.arguments, *(f"--values={name}" for name in values), "./chart"],
            files,
            Allowance.for_rendering(sum(map(len, files.values()))),
        )
        return Output(decode(render.stdout), render.refusal)
