"""Finds the entry that kustomize refused, and says why without quoting any value."""

import re
from bisect import bisect_left
from collections.abc import Callable

from msgspec import Struct

from auditor.api import Field, SourceFile
from auditor.external.cache import Cache
from auditor_plugins.sources.kustomize.files import (
    find_other_than_string,
    find_refused_separator,
    find_repeated,
)
from auditor_plugins.sources.kustomize.plan import ANY_KIND, Entry, Layer, Plan
from auditor_plugins.sources.kustomize.program import run_kustomize

# The errors that kustomize gives, reworded. Its own text may quote a whole Secret.


class Cause(Struct, frozen=True):
    """`wording` may use the groups of `pattern`, which must only match names.

    An input that was left out can explain a cause that `lacks_target` or `lacks_field`.
    `find` gives its line in the file that kustomize refuses.
    """

    pattern: str
    wording: str
    help: str = ""
    lacks_target: bool = False
    lacks_field: bool = False
    find: Callable[[SourceFile], Field | None] | None = None


_NAME = r"[\w.:/~@*\[\]=-]+"
CAUSES = (
    Cause(
        r"(?:no matches for Id|no resource matches strategic merge patch) \"?(?P<kind>\w+)\.[^/]*/"
        r"([^\s\";]+)\.[^\s.\";]+",
        r"the patch for \1 \2 matches no object",
        "its apiVersion, kind, name and namespace must be those of an object in `resources`",
        lacks_target=True,
    ),
    Cause(
        r"Kind:\"(?P<kind>\w+)\".*? Name:\"([^\"]*)\".*does not exist; cannot merge or replace",
        r"there is no \1 \2 to merge into or replace",
        "add the base that has it, or remove `behavior`",
        lacks_target=True,
    ),
    Cause(
        r"Kind:\"(\w+)\".*? Name:\"([^\"]*)\".*exists; (?:can not use )?behavior",
        r"\1 \2 exists already",
        "set `behavior` to `merge` or `replace`",
    ),
    Cause(
        rf"resource with name ({_NAME}) does not match a config",
        r"no workload is named \1",
        lacks_target=True,
    ),
    Cause(r"nothing selected by", "the replacement's source matches no object", lacks_target=True),
    Cause(
        r"var '.*' cannot be mapped to a field|field specified in var",
        "the variable's source is not among the objects",
        lacks_target=True,
    ),
    Cause(r"multiple matches for", "it matches several objects, but must match one"),
    Cause(
        r"already registered id: (\w+)\.[^/]*/([^\s\"']+)\.[^\s.\"']+",
        r"\1 \2 is added twice",
        "list it once, and change it with a patch",
    ),
    Cause(r"namespace transformation produces ID conflict", "it gives two objects the same name"),
    Cause(rf"unknown field \"({_NAME})\"", r"`\1` is not a field that it knows"),
    Cause(
        r"cannot unmarshal (\w+) into Go struct field \w*\.?([\w.]+) of type",
        r"`\2` has the wrong type (\1)",
    ),
    Cause(r"cannot unmarshal", "a value has the wrong type"),
    Cause(r"kustomization.yaml is empty", "the file is empty", "write `resources: []`"),
    Cause(r"(apiVersion for \w+ should be \S+|kind should be \w+ or \w+)", r"\1"),
    Cause(
        rf"(?:mapping )?key \"({_NAME})\" already (?:defined|set)",
        r"the key `\1` is repeated",
        find=find_repeated,
    ),
    Cause(
        r"unsupported type: map\[interface",
        "a mapping has a key that is not a string",
        "quote keys that are numbers",
        find=find_other_than_string,
    ),
    Cause(r"mapping key .* already defined", "a key is repeated", find=find_repeated),
    Cause(
        r"invalid document separator|did not find expected <document start>",
        "only a comment may follow `---`, and no `%` directive may come before it",
        find=find_refused_separator,
    ),
    Cause(
        rf"(\w+) operation does not apply: doc is missing (?:\w+ )?(?:path|key): \"?(/{_NAME}\w)",
        r"the patch cannot \1 \2, which the object lacks",
        lacks_field=True,
    ),
    Cause(rf"testing value ({_NAME}) failed", r"the patch's test of \1 fails", lacks_field=True),
    Cause(
        r"Unable to (?:remove nonexistent|access invalid)|error in \w+ for path|operation does not",
        "the patch names a path that the object lacks",
        lacks_field=True,
    ),
    Cause(r"must specify a target for JSON patch", "a JSON patch needs a `target`"),
    Cause(r"unable to parse SM or JSON patch", "it is neither a strategic merge nor a JSON patch"),
    Cause(r"Multiple Strategic-Merge Patches", "a patch with a `target` must be one document"),
    Cause(r"must specify one of patch and path|can't be set at the same", "give `patch` or `path`"),
    Cause(
        rf"fieldPath `({_NAME})` is missing",
        r"the replacement's source has no \1",
        lacks_field=True,
    ),
    Cause(
        rf"unable to find (?:or create )?field \"?({_NAME})\"? in replacement target",
        r"the replacement's target has no \1",
        lacks_field=True,
    ),
    Cause(r"must specify resources to select", "a replacement's target needs `select`"),
    Cause(r"must specify a source and at least", "a replacement needs `source` and `targets`"),
    Cause(r"must specify the target name", "the patch's `target` needs a `name`"),
    Cause(r"patch appears to be empty", "the patch is empty"),
    Cause(r"must have a name", "a generator needs a `name`"),
    Cause(
        r"considering field '([\w/\[\]]+)' of object (\w+)\.[^/]*/([^\s:]+)\.[^\s.:]+",
        r"\2 \3 has a value of the wrong type on the way to \1",
    ),
    Cause(r"invalid literal source", "a literal is not of the form key=value"),
    Cause(r"illegally repeats the key", "the generator repeats a key"),
    Cause(r"not a valid key name|invalid utf8", "the generator has a key or line that is invalid"),
    Cause(r"missing (kind|metadata\.name)", r"an object has no `\1`"),
    Cause(r"wrong node kind|wrong Node Kind", "a mapping, list or scalar stands in for another"),
    Cause(r"unable to load builtin (\w+)", r"`\1` is not a built-in plugin"),
    Cause(r"\Apanic: ", "the program crashes on it"),
)
UNKNOWN = Cause(
    "", "the build fails here", "run `kustomize build` to see its own message", lacks_field=True
)


# The entry.

_ENTERED = re.compile(r"(recursed accumulation of|make target for) path '[^']*?(layer-\d+)'")


class Fault(Struct, frozen=True):
    cause: str
    help: str
    at: Field
    entry: Entry | None
    lacks_target: bool
    may_follow_from_gap: bool


class _Symptom(Struct, frozen=True):
    """An error without what varies from run to run. `layer` is empty after the last one."""

    cause: Cause
    wording: str
    layer: str
    malformed: bool
    kind: str = ""


def diagnose(plan: Plan, error: str, cache: Cache) -> Fault:
    error = _unescaped(error)
    symptom = _symptom(error)
    layer = plan.layers.get(symptom.layer)
    suspects = [entry for entry in (layer.entries if layer else plan.entries) if entry.is_used]
    named = [entry for entry in suspects if any(clue in error for clue in entry.clues)]
    entry = named[0] if len(named) == 1 else _first_failing(plan, suspects, symptom, cache)
    at = _blamed(plan, layer, entry, error)
    if symptom.cause.find and entry and entry.source:
        at = symptom.cause.find(entry.source) or at
    unseen = {kind for each in ([layer] if layer else plan.layers.values()) for kind in each.unseen}
    excused = entry is not None and not entry.adds_objects and _is_explained(symptom, unseen)
    cause = symptom.cause
    return Fault(symptom.wording, cause.help, at, entry, cause.lacks_target, excused)


def _is_explained(symptom: _Symptom, unseen: set[str]) -> bool:
    """Whether the inputs that were left out may hold what kustomize misses."""
    cause = symptom.cause
    if not unseen or symptom.malformed or not (cause.lacks_target or cause.lacks_field):
        return False
    return not symptom.kind or not unseen.isdisjoint((ANY_KIND, symptom.kind))


def _unescaped(error: str) -> str:
    """Each level of components quotes the message once more."""
    return re.sub(r"\\+\"", '"', error)


def _symptom(error: str) -> _Symptom:
    entered = _ENTERED.findall(error)
    verb, layer = entered[-1] if entered else ("", "")
    malformed = verb == "make target for"
    for cause in CAUSES:
        if match := re.search(cause.pattern, error):
            kind = match.groupdict().get("kind", "")
            return _Symptom(cause, match.expand(cause.wording), layer, malformed, kind)
    return _Symptom(UNKNOWN, UNKNOWN.wording, layer, malformed)


def _first_failing(
    plan: Plan, suspects: list[Entry], symptom: _Symptom, cache: Cache
) -> Entry | None:
    """Bisect, since most of kustomize's errors do not say which entry they are about.

    Only the failing base is built, so all the overlays on it share these builds.
    """

    def fails_with(count: int) -> bool:
        error = run_kustomize(plan, cache, suspects[count:], symptom.layer).error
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
