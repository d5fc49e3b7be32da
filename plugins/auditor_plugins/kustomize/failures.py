"""Finds the entry that kustomize refused, and says why without quoting any value."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from auditor.api import Cache, Field
from auditor_plugins.kustomize.program import run_kustomize
from auditor_plugins.kustomize.staging.plan import Entry, Layer, Plan


@dataclass(frozen=True, slots=True)
class _Cause:
    """`wording` may use the groups of `pattern`, which must only match names."""

    pattern: str
    wording: str
    help: str = ""
    lacks_target: bool = False


_NAME = r"[\w.:/~@*\[\]=-]+"
_CAUSES = (
    _Cause(
        r"(?:no matches for Id|no resource matches strategic merge patch) \"?(\w+)\.[^/]*/"
        r"([^\s\";]+)\.[^\s.\";]+",
        r"the patch for \1 \2 matches no object",
        "its apiVersion, kind, name and namespace must be those of an object in `resources`",
        lacks_target=True,
    ),
    _Cause(
        r"Kind:\"(\w+)\".*? Name:\"([^\"]*)\".*does not exist; cannot merge or replace",
        r"there is no \1 \2 to merge into or replace",
        "add the base that has it, or remove `behavior`",
        lacks_target=True,
    ),
    _Cause(
        r"Kind:\"(\w+)\".*? Name:\"([^\"]*)\".*exists; (?:can not use )?behavior",
        r"\1 \2 exists already",
        "set `behavior` to `merge` or `replace`",
    ),
    _Cause(
        rf"resource with name ({_NAME}) does not match a config",
        r"no workload is named \1",
        lacks_target=True,
    ),
    _Cause(r"nothing selected by", "the replacement's source matches no object", lacks_target=True),
    _Cause(
        r"var '.*' cannot be mapped to a field|field specified in var",
        "the variable's source is not among the objects",
        lacks_target=True,
    ),
    _Cause(r"multiple matches for", "it matches several objects, but must match one"),
    _Cause(
        r"already registered id: (\w+)\.[^/]*/([^\s\"']+)\.[^\s.\"']+",
        r"\1 \2 is added twice",
        "list it once, and change it with a patch",
    ),
    _Cause(r"namespace transformation produces ID conflict", "it gives two objects the same name"),
    _Cause(rf"unknown field \"({_NAME})\"", r"`\1` is not a field that it knows"),
    _Cause(
        r"cannot unmarshal (\w+) into Go struct field \w*\.?([\w.]+) of type",
        r"`\2` has the wrong type (\1)",
    ),
    _Cause(r"cannot unmarshal", "a value has the wrong type"),
    _Cause(r"kustomization.yaml is empty", "the file is empty", "write `resources: []`"),
    _Cause(r"(apiVersion for \w+ should be \S+|kind should be \w+ or \w+)", r"\1"),
    _Cause(rf"(?:mapping )?key \"({_NAME})\" already (?:defined|set)", r"the key `\1` is repeated"),
    _Cause(
        r"unsupported type: map\[interface",
        "a mapping has a key that is not a string",
        "quote keys that are numbers",
    ),
    _Cause(
        rf"(\w+) operation does not apply: doc is missing (?:\w+ )?(?:path|key): \"?(/{_NAME}\w)",
        r"the patch cannot \1 \2, which the object lacks",
    ),
    _Cause(rf"testing value ({_NAME}) failed", r"the patch's test of \1 fails"),
    _Cause(
        r"Unable to (?:remove nonexistent|access invalid)|error in \w+ for path|operation does not",
        "the patch names a path that the object lacks",
    ),
    _Cause(r"must specify a target for JSON patch", "a JSON patch needs a `target`"),
    _Cause(r"unable to parse SM or JSON patch", "it is neither a strategic merge nor a JSON patch"),
    _Cause(r"Multiple Strategic-Merge Patches", "a patch with a `target` must be one document"),
    _Cause(
        r"must specify one of patch and path|can't be set at the same", "give `patch` or `path`"
    ),
    _Cause(rf"fieldPath `({_NAME})` is missing", r"the replacement's source has no \1"),
    _Cause(
        rf"unable to find (?:or create )?field \"?({_NAME})\"? in replacement target",
        r"the replacement's target has no \1",
    ),
    _Cause(r"invalid literal source", "a literal is not of the form key=value"),
    _Cause(r"illegally repeats the key", "the generator repeats a key"),
    _Cause(r"not a valid key name|invalid utf8", "the generator has a key or line that is invalid"),
    _Cause(r"missing (kind|metadata\.name)", r"an object has no `\1`"),
    _Cause(r"wrong node kind|wrong Node Kind", "a mapping, list or scalar stands in for another"),
    _Cause(r"unable to load builtin (\w+)", r"`\1` is not a built-in plugin"),
    _Cause(r"\Apanic: ", "the program crashes on it"),
)
_UNKNOWN = _Cause("", "the build fails here", "run `kustomize build` to see its own message")

_ENTERED = re.compile(r"(recursed accumulation of|make target for) path '[^']*?(layer-\d+)'")


@dataclass(frozen=True, slots=True)
class Fault:
    cause: str
    help: str
    at: Field
    entry: Entry | None
    lacks_target: bool
    may_follow_from_gap: bool


@dataclass(frozen=True, slots=True)
class _Symptom:
    """An error without what varies from run to run. `layer` is empty after the last one."""

    cause: _Cause
    wording: str
    layer: str
    malformed: bool


def diagnose(plan: Plan, error: str, cache: Cache) -> Fault:
    error = _unescaped(error)
    symptom = _symptom(error)
    layer = plan.layers.get(symptom.layer)
    suspects = [entry for entry in (layer.entries if layer else plan.entries) if entry.is_used]
    named = [entry for entry in suspects if any(clue in error for clue in entry.clues)]
    entry = named[0] if len(named) == 1 else _first_failing(plan, suspects, symptom, cache)
    partial = any(each.partial for each in ([layer] if layer else plan.layers.values()))
    excusable = entry is not None and not entry.adds_objects and not symptom.malformed
    return Fault(
        symptom.wording,
        symptom.cause.help,
        _blamed(plan, layer, entry, error),
        entry,
        symptom.cause.lacks_target,
        partial and excusable,
    )


def _unescaped(error: str) -> str:
    """Each level of components quotes the message once more."""
    return re.sub(r"\\+\"", '"', error)


def _symptom(error: str) -> _Symptom:
    entered = _ENTERED.findall(error)
    verb, layer = entered[-1] if entered else ("", "")
    for cause in (*_CAUSES, _UNKNOWN):
        if match := re.search(cause.pattern, error):
            return _Symptom(cause, match.expand(cause.wording), layer, verb == "make target for")
    raise AssertionError("the last pattern matches anything")


def _first_failing(
    plan: Plan, suspects: list[Entry], symptom: _Symptom, cache: Cache
) -> Entry | None:
    """Bisect, since most of kustomize's errors do not say which entry they are about."""

    def fails_with(count: int) -> bool:
        error = run_kustomize(plan.render(left_out=suspects[count:]), cache).error
        return bool(error) and _symptom(_unescaped(error)) == symptom

    needed = bisect_left(range(len(suspects)), True, key=fails_with)
    return suspects[needed - 1] if needed else None


def _blamed(plan: Plan, layer: Layer | None, entry: Entry | None, error: str) -> Field:
    if entry is None:
        return layer.at if layer else plan.at
    if unknown := re.search(r'unknown field "([^"]+)"', error):
        if entry.at.path[-1:] == (unknown[1],):
            return entry.at.key
        if (key := _find_key(entry.at, unknown[1])) is not None:
            return key
    matching = [clue for clue in entry.clues if clue in error]
    return entry.clues[max(matching, key=len)] if matching else entry.at


def _find_key(field: Field, wanted: str) -> Field | None:
    for name, child in (*field.items(), *((None, item) for item in field)):
        found = child.key if name == wanted else _find_key(child, wanted)
        if found is not None:
            return found
    return None
