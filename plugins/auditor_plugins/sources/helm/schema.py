"""What a chart's `values.schema.json` refuses."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import Field, Gap
from auditor.documents.fields import pointer_steps
from auditor.findings.wording import some
from auditor.model.gaps import Unreadable
from auditor_plugins.sources.helm.charts import SCHEMA, Mount
from auditor_plugins.sources.helm.release import Release
from auditor_plugins.sources.helm.values import holds_variable


class RefusedValues(Struct, frozen=True):
    """A fact: the chart's schema refuses the values, though its templates may render with them."""


# Reads Helm's list of what a schema refuses. It quotes values, so only paths and types are kept.
# Helm 3.18.5 changed its validator, and with it the wording; both are read.

_QUOTED = r"'((?:\\.|[^'\\])*)'"
_LINE = re.compile(rf"( *)- at {_QUOTED}: (.*)")
_OLD_LINE = re.compile(r"- (.+?): (.*)")
_CHART = re.compile(r"([^\s:]+):")
_MISSING = re.compile(r"missing propert\w+ (.*)|properties (.*) required, if .*")
_OLD_MISSING = re.compile(r"(.+) is required|Has a dependency on (.+)")
_UNKNOWN = re.compile(r"additional properties (.*) not allowed|invalid propertyName (.*)")
_OLD_UNKNOWN = re.compile(r"Additional property (.+) is not allowed")
_TYPES = re.compile(r"got (?P<got>\w+), want (?P<want>[a-z ]+)")
_OLD_TYPES = re.compile(r"Invalid type. Expected: \[?(?P<want>[a-z,]+)\]?, given: (?P<got>\w+)")
_CHOICE = re.compile(
    r"'(anyOf|oneOf)' failed(, none matched)?$|Must validate (at least|one and only) one"
)
_GROUP = re.compile(r"validation failed|'allOf' failed")
_OLD_GROUP = re.compile(r'Must validate (all the|"then"|"else")')
_CLAUSES = {
    r"value must be|.* must be one of the following|.* does not match: ": "is not an allowed value",
    r"('.*' d|D)oes not match pattern": "does not match the pattern",
    r"'.*' is not valid |Does not match format": "does not have the format",
    r"minLength|String length must be greater": "is too short",
    r"maxLength|String length must be less": "is too long",
    r"(exclusiveM|m)inimum|Must be greater": "is too small",
    r"(exclusiveM|m)aximum|Must be less": "is too large",
    r"min(Items|Properties)|(Array m|M)ust have at least": "has too few entries",
    r"max(Items|Properties)|(Array m|M)ust have at most": "has too many entries",
    r"items at \d+ and|array items.* must be unique": "has an item twice",
}


class Kind(Enum):
    MISSING = auto()
    UNKNOWN_KEY = auto()
    WRONG_TYPE = auto()
    WRONG_VALUE = auto()
    NO_FORM_FITS = auto()


class Violation(Struct, frozen=True):
    """`clause` is about the value at `steps` of its chart's values."""

    steps: tuple[str, ...]
    kind: Kind
    clause: str


@dataclass
class _Entry:
    depth: int
    steps: tuple[str, ...]
    text: str
    children: list["_Entry"] = field(default_factory=list)


def read_refusal(error: str) -> Iterator[tuple[str, list[Violation] | None]]:
    """For each chart by its name, its violations; `None` if Helm cannot use its schema."""
    sections: list[tuple[str, list[str]]] = []
    for line in error.split("\n")[1:]:
        if chart := _CHART.fullmatch(line):
            sections.append((chart[1], []))
        elif sections and line:
            sections[-1][1].append(line)
    for name, lines in sections:
        if not lines or not lines[0].startswith("- ") or lines[0].endswith("reference cycle"):
            yield name, None
        elif _LINE.fullmatch(lines[0]):
            yield name, [found for entry in _tree(lines) for found in _violations(entry)]
        else:
            yield name, _old_violations(lines)


def _tree(lines: list[str]) -> list[_Entry]:
    above = [_Entry(-1, (), "")]
    for match in filter(None, map(_LINE.fullmatch, lines)):
        entry = _Entry(len(match[1]), tuple(map(_unescaped, pointer_steps(match[2]))), match[3])
        while above[-1].depth >= entry.depth:
            above.pop()
        above[-1].children.append(entry)
        above.append(entry)
    return above[0].children


def _violations(entry: _Entry) -> list[Violation]:
    if entry.children and _GROUP.fullmatch(entry.text):
        return [found for child in entry.children for found in _violations(child)]
    if _CHOICE.match(entry.text):
        return _of_choice(entry.steps, [_violations(child) for child in entry.children])
    for pattern, kind in ((_MISSING, Kind.MISSING), (_UNKNOWN, Kind.UNKNOWN_KEY)):
        if match := pattern.fullmatch(entry.text):
            names = re.findall(_QUOTED, match[1] or match[2])
            return [_of_key(entry.steps, _unescaped(name), kind) for name in names]
    return [_of_value(entry.steps, entry.text)]


def _of_choice(steps: tuple[str, ...], forms: list[list[Violation]]) -> list[Violation]:
    """Those of the form that was meant: one that lacks only values, or the only one of its type."""
    for form in forms:
        if all(found.kind is Kind.MISSING for found in form):
            return form
    near = [form for form in forms if all(found.steps != steps for found in form)]
    if len(near) == 1:
        return near[0]
    return [Violation(steps, Kind.NO_FORM_FITS, "has none of the allowed forms")]


def _old_violations(lines: list[str]) -> list[Violation]:
    """This list is flat. After a choice that fails come the violations of its nearest form."""
    found = []
    for match in filter(None, map(_OLD_LINE.fullmatch, lines)):
        steps, text = () if match[1] == "(root)" else tuple(match[1].split(".")), match[2]
        if missing := _OLD_MISSING.fullmatch(text):
            found.append(_of_key(steps, missing[1] or missing[2], Kind.MISSING))
        elif unknown := _OLD_UNKNOWN.fullmatch(text):
            found.append(_of_key(steps, unknown[1], Kind.UNKNOWN_KEY))
        elif _CHOICE.match(text):
            found += _of_choice(steps, [])
        elif not _OLD_GROUP.match(text):
            found.append(_of_value(steps, text))

    def is_explained(choice: Violation) -> bool:
        others = (other for other in found if other.kind is not Kind.NO_FORM_FITS)
        return any(other.steps[: len(choice.steps)] == choice.steps for other in others)

    return [item for item in found if item.kind is not Kind.NO_FORM_FITS or not is_explained(item)]


def _of_key(steps: tuple[str, ...], key: str, kind: Kind) -> Violation:
    clause = "is not set" if kind is Kind.MISSING else "is not an allowed key"
    return Violation((*steps, key), kind, clause)


def _of_value(steps: tuple[str, ...], text: str) -> Violation:
    if types := _TYPES.fullmatch(text) or _OLD_TYPES.fullmatch(text):
        clause = f"is of type {types['got']}, not {types['want'].replace(',', ' or ')}"
        return Violation(steps, Kind.WRONG_TYPE, clause)
    clauses = (clause for pattern, clause in _CLAUSES.items() if re.match(pattern, text))
    return Violation(steps, Kind.WRONG_VALUE, next(clauses, "is not allowed"))


def _unescaped(text: str) -> str:
    return re.sub(r"\\(['\\])", r"\1", text)


# Decides which of a schema's objections are findings, and finds their values lines.

_MOST_NAMED = 5
_EMPTY: tuple[object, ...] = (None, "", [], {})

MakeGap = Callable[[str, str, Field], Gap]


def schema_facts(release: Release, make_gap: MakeGap) -> Iterator[Gap | Unreadable]:
    """The chart is rendered without its schema too, so none of these gaps hides an object."""
    for fact in _facts(release, make_gap):
        yield replace(fact, kinds=frozenset()) if isinstance(fact, Gap) else fact


def _facts(release: Release, make_gap: MakeGap) -> Iterator[Gap | Unreadable]:
    schemas, files = release.schemas, release.layout.schemas
    mounts = {mount.schema_name: mount for mount in (release.layout.mounts[0], *release.enabled)}
    unusable = {
        name: (fault.message, Field.at(fault.location, "syntax"))
        for name, fault in schemas.faults.items()
        if name in mounts
    }
    found: dict[tuple[str, ...], Violation] = {}
    for name, violations in read_refusal(release.schema_refusal):
        if mount := _mount_named(release, name, violations or ()):
            if violations is None:
                at = Field.at(files[mount.schema_name].source.start(), "syntax")
                unusable[mount.schema_name] = "Helm refuses this as a JSON schema", at
                mounts[mount.schema_name] = mount
            # Helm lists them in another order on each run.
            for violation in sorted(violations or (), key=lambda item: item.clause):
                found.setdefault((*mount.scope, *violation.steps), violation)
    for name, (message, at) in sorted(unusable.items()):
        if files[name].editable and name not in schemas.partial:
            yield Unreadable(message, at)
        else:
            reason = f"the {SCHEMA} of {mounts[name].chart.name} cannot be applied"
            yield make_gap(reason, "run `helm lint` on the chart", release.anchor(mounts[name]))
    for name in schemas.partial:
        if files[name].editable and name in mounts and name not in unusable:
            reason = f"its {SCHEMA} refers to other schemas, which are never loaded"
            at = Field.at(files[name].source.start(), "schema")
            gap = make_gap(reason, "copy them into its `$defs`", at)
            yield replace(gap, advisory=True)
    yield from _judged(release, found, make_gap)


def _judged(
    release: Release, found: dict[tuple[str, ...], Violation], make_gap: MakeGap
) -> Iterator[Gap | Unreadable]:
    wanted: dict[str, Field] = {}
    for path, violation in sorted(found.items()):
        written = _written(release, path)
        if _is_unknown(path, violation, written):
            continue
        name = ".".join(path)
        at = written[0].key if written and path else _nearest(release, path)
        if _is_proven(release, path, violation, written):
            subject = f"`{name}`" if name else "the whole"
            message = f"{SCHEMA} refuses the values: {subject} {violation.clause}"
            yield Unreadable(message, at, "Helm will not install the chart with these values")
        else:
            wanted[name] = at
    if wanted:
        names = [f"`{name}`" for name in wanted if name]
        listing = some(names, _MOST_NAMED)
        reason = f"its {SCHEMA} needs " + (f"a value for {listing}" if names else "more values")
        remedy = "" if release.reference.deployed else "pass `--values FILE` or `--set`"
        yield make_gap(reason, remedy, next(iter(wanted.values())))


def _is_unknown(path: tuple[str, ...], violation: Violation, written: Sequence[Field]) -> bool:
    """Whether Helm will see something else there, once variables are filled and SOPS has run."""
    if violation.kind is Kind.MISSING:
        return False
    if violation.kind is Kind.UNKNOWN_KEY:
        return path == ("sops",) or holds_variable(path[-1])
    if violation.kind is Kind.NO_FORM_FITS:
        return any(holds_variable(field.value) for field in written)
    if not written or violation.kind is Kind.WRONG_TYPE:
        return any(field.unresolved for field in written[:1])
    return holds_variable(written[0].value)


def _is_proven(
    release: Release, path: tuple[str, ...], violation: Violation, written: Sequence[Field]
) -> bool:
    """Whether it stands whatever values the release has that the input does not show."""
    if release.has_all_values or violation.kind is Kind.UNKNOWN_KEY:
        return True
    if release.reference.hides_values or violation.kind is Kind.MISSING:
        return False
    if not written:
        return _is_set_by_flag(release, path)
    # An empty default asks for a value, and a mapping may be completed by a later one.
    value = written[0].value
    return value not in _EMPTY and not (
        isinstance(value, dict) and violation.kind is not Kind.WRONG_TYPE
    )


def _mount_named(release: Release, name: str, violations: Sequence[Violation]) -> Mount | None:
    """Of charts with the same name, such as a shared library, one that holds what is refused."""
    named = [
        mount
        for mount in release.layout.mounts
        if (mount.scope or (mount.chart.name,))[-1] == name
        and mount.schema_name in release.schemas.files
    ]

    def held(mount: Mount) -> int:
        return sum(bool(_written(release, mount.scope + found.steps)) for found in violations)

    return max(named, key=held, default=None)


def _written(release: Release, path: tuple[str, ...]) -> list[Field]:
    """The entries at a path, strongest first. A parent's `global` reaches each subchart."""
    if _is_set_by_flag(release, path):
        return []
    start = path.index("global") if "global" in path else 0
    entries = (
        _entry(layer.root, wanted[len(layer.scope) :])
        for wanted in dict.fromkeys((path[start:], path))
        for layer in reversed(release.values.layers)
        if wanted[: len(layer.scope)] == layer.scope
    )
    return [entry for entry in entries if entry is not None]


def _entry(field: Field, steps: Sequence[str]) -> Field | None:
    if not steps:
        return field
    if isinstance(field.value, list) and steps[0].isdecimal():
        item = field[int(steps[0])]
        return _entry(item, steps[1:]) if item else None
    # Older releases of Helm do not tell a dot in a key from one between keys.
    for count in range(1, len(steps) + 1) if isinstance(field.value, dict) else ():
        if (key := ".".join(steps[:count])) in field.value:
            return _entry(field[key], steps[count:])
    return None


def _nearest(release: Release, path: tuple[str, ...]) -> Field:
    """Where a value that no line sets belongs. Each has a field of its own, for baselines."""
    parents = (
        entry.key
        for depth in range(len(path) - 1, 0, -1)
        for entry in _written(release, path[:depth])
        if release.reference.origin is None and not _is_set_by_flag(release, path)
    )
    place = next(parents, release.anchor(release.layout.mounts[0]))
    return Field.at(place.locate(), ".".join((release.reference.subject or "values", *path)))


def _is_set_by_flag(release: Release, path: tuple[str, ...]) -> bool:
    names = re.findall(r"(?:^|,)([^=,]+)=", ",".join(release.reference.set_values))
    return any(path == tuple(re.findall(r"[^.\[\]]+", name)) for name in names)
