"""Tells from its words alone whether a unit that is not loaded may bear on loaded objects."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations

from auditor.documents.fields import Field
from auditor.model.cluster import grouped
from auditor.model.core_kinds import WORKLOAD_KINDS
from auditor.model.near_miss import is_typo
from auditor.model.resources import Resource
from auditor.sources.bearing import Bearing, bearings

_COMMENT = re.compile(r"(?m)^[ \t]*#.*")
_WORD = re.compile(r"[a-z0-9][\w.-]*\w|[a-z0-9]")
_NAME = re.compile(
    r"""(?m)(?:^[ -]{0,2}name|releasename|nameoverride|nameprefix|nodeport|clusterip|balancerip"""
    r"""|metadata["']?:(?s:.{0,400}?)[\s{,"']name)["']?:[ \t]*(?:&\S+ )?["']?([\w.-]*)"""
)
_GENERATORS = re.compile(r"(?m)^(?:configmap|secret)generator:.*(?:\n(?:[ -].*)?$)*")
_ANY_NAME = re.compile(r"""\bname["']?:[ \t]*["']?([\w.-]*)""")
# One pattern for each key, since `re` is quick to find only a fixed start.
_IDENTITY = [
    *(
        re.compile(rf"""{key}["']?:[ \t]*([^\s,]+)""")
        for key in ("\n {0,2}namespace", "apiversion", "chart", "image", "repository", "url")
    ),
    re.compile(r"- (\S+/\S+)"),
]
# The first branch passes over the kind of another object, as under `issuerRef`.
_KIND = re.compile(
    r"(?:ref|target):\n( +)(?:(?:group|name|namespace|version):.*\n\1)*kind:"
    r"""|kind(?<![\w-]kind)["']?:[ \t]*["']?(\w+)"""
)
_SELECTOR = re.compile(r"(?s)(?:selector|commonlabels|pairs:)(?=(.{0,400}))")
_UNKNOWN = re.compile(r"\{\{|\$\{")
_ADDRESS = re.compile(r"\d+(\.\d+){3}")
_CLAIMING = frozenset(
    {"host", "hosts", "hostnames", "hostname", "nodePort", "hostPort", "matchExpressions"}
)
_FEW = 5
_ON_EVERYTHING = ("managed-by", "heritage", "version", "chart")


class Passage:
    """Some text in lower case, read once however many units share it, as releases do a chart."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.text = _COMMENT.sub("", "\n".join(texts).replace("\\n", "\n")).lower()

    @cached_property
    def words(self) -> set[str]:
        return _words(self.text)

    @cached_property
    def names(self) -> set[str]:
        """Those that its objects are likely to get or to be called after, and fixed addresses.

        A CustomResourceDefinition is also called after its API group.
        """
        generated = _ANY_NAME.findall("\n".join(_GENERATORS.findall(self.text)))
        names = {name.strip("-.") for name in (*_NAME.findall(self.text), *generated)}
        if "customresourcedefinition" in self.text:
            names |= {name.partition(".")[2] for name in names}
        return names - {""}

    @cached_property
    def selected(self) -> set[str]:
        """The words that stand in or soon after a selector."""
        return _words(" ".join(_SELECTOR.findall(self.text)))

    @cached_property
    def identities(self) -> set[str]:
        values = " ".join(value for key in _IDENTITY for value in key.findall(self.text))
        kinds = {kind for _, kind in _KIND.findall(self.text) if kind}
        runs = {run for word in set(_WORD.findall(values)) for run in _runs(word)}
        # `web-traefik` is more likely an application's route than a part of the controller.
        runs.update(run for name in self.names for run in _runs(name) if name.startswith(run))
        return runs | kinds | {f"kind:{kind}" for kind in kinds}


class Text:
    """What a unit's `files` say, and what it is `given`."""

    def __init__(self, files: Passage, given: Passage) -> None:
        self._files, self._given = files, given

    @cached_property
    def words(self) -> set[str]:
        return self._files.words | self._given.words

    @cached_property
    def names(self) -> set[str]:
        return self._files.names | self._given.names

    def may_select(self, labels: set[str]) -> bool:
        return any(labels & each.words and labels & each.selected for each in self._passages)

    def may_define(self, namespaces: set[str | None]) -> bool:
        return not self.words.isdisjoint(namespaces) and "kind:namespace" in self._identities

    def has_any(self, parts: Iterable[str]) -> bool:
        return any(part.lower() in each.text for part in parts for each in self._passages)

    def is_a(self, bearing: Bearing) -> bool:
        return not bearing.identities.isdisjoint(self._identities)

    @property
    def _passages(self) -> tuple[Passage, Passage]:
        return self._files, self._given

    @cached_property
    def _identities(self) -> set[str]:
        return self._files.identities | self._given.identities


class Interests:
    """What some objects define and refer to. `text` is what they are made from.

    `loaded` are all objects of their cluster so far.
    """

    def __init__(
        self,
        objects: Sequence[Resource],
        askers: Sequence[Resource],
        loaded: Sequence[Resource],
        text: Text,
    ) -> None:
        self._text = text
        self._names = {name for item in objects for name in _WORD.findall(item.name.lower())}
        self._claims = {word for item in objects for word in item.once(_claims)}
        self._labels = {label for item in objects for label in item.once(_labels)}
        self._selectors = list(filter(None, map(_required_labels, objects)))
        self._said = {word for item in objects for word in item.once(_said_by)}
        self._look_through(loaded, {item.name for item in objects if item.kind == "Service"})
        self._said.update(w for item in askers for f in _sources(item) for w in words_at(f))
        # A deployer gives its default namespace to a Namespace too.
        self._namespaces = namespaces = {o.namespace for o in objects if o.kind != "Namespace"}
        self._referred = self._said | {r for word in self._said - namespaces for r in _runs(word)}

    def _look_through(self, loaded: Sequence[Resource], services: set[str]) -> None:
        """A Service or a ConfigMap can join these objects to others that they never name."""
        said = set(self._said)
        for item in loaded:
            if item.kind == "ConfigMap":
                words = words_at(item.root["data"])
                if words & services:
                    self._names.add(item.name.lower())
                if item.name in said:
                    self._said |= words
            elif item.kind == "Service" and (required := _required_labels(item)):
                if self._labels.issuperset(required):
                    self._names.add(item.name.lower())
                elif item.name in said and not _has_pods(item, loaded):
                    self._selectors.append(required)

    def concerning(self, others: Sequence[Text]) -> Collection[Text]:
        """Those that may bear on these objects, or these on them."""
        mentions = Counter(word for other in others for word in other.words)
        # A selector needs all its labels, so the rarest will do. Any name may have a typo.
        sought = self._names | {min(own, key=mentions.__getitem__) for own in self._selectors}
        defined = self._claims | sought | _typos(set(mentions), sought)
        referred = self._referred | _typos({n for o in others for n in o.names}, self._said)
        # No selector rests on a label that most units have.
        common = max(_FEW, len(others) / 2)
        labels = {value for value in self._labels if mentions[value] <= common}
        naming = {other for other in others if defined & other.words or other.may_select(labels)}
        # Releases of one chart share its names, which their own then set apart.
        referred -= {name for name in self._text.names if mentions[name] > common}
        found = naming | {other for other in others if referred & other.names}
        # An object need not say which namespace its deployer puts it in.
        found |= {other for other in others if other.may_define(self._namespaces)}
        words = self._said.union(self._text.words, *(other.words for other in naming))
        for bearing in bearings():
            # What a controller names is most likely its Service or its settings.
            parts = (self._text, *naming) if bearing.controls else (self._text,)
            if any(part.is_a(bearing) for part in parts):
                return others
            if not bearing.users and bearing.mentions & self._text.words:
                return others
            if not bearing.users or bearing.users & words:
                found.update(o for o in others if o.is_a(bearing) or bearing.mentions & o.words)
        return found


def words_at(field: Field) -> set[str]:
    return _words(" ".join(str(leaf.value) for leaf in field.leaves()).lower())


def offered_by(item: Resource) -> Iterator[tuple[str, str]]:
    """The labels and ports by which others find and reach it."""
    yield from (("label", word) for word in item.once(_labels))
    for leaf in item.spec.leaves():
        if leaf.path[-3:-2] == ("ports",) and leaf.path[-1] != "targetPort":
            yield str(leaf.path[-1]), leaf.text


def _words(text: str) -> set[str]:
    """A name with dots also counts by its parts, as `db` in `db.shop.svc`."""
    words = set(_WORD.findall(text))
    return words | {part for word in words if "." in word for part in word.split(".")}


@lru_cache(maxsize=4096)
def _runs(word: str) -> tuple[str, ...]:
    """A release and an operator put their own words around a name."""
    parts = word.split("-")[:8]
    spans = combinations(range(len(parts) + 1), 2)
    return word, *("-".join(parts[start:end]) for start, end in spans)


def _said_by(item: Resource) -> set[str]:
    return words_at(item.root)


def _claims(item: Resource) -> list[str]:
    """The hosts, ports and addresses for which others may contend, and what it may select."""
    words: list[str] = []
    for leaf in item.root.leaves():
        if not _CLAIMING.isdisjoint(leaf.path) and leaf.path[-1] not in ("key", "operator"):
            words += _first_word(leaf)
        elif item.kind == "Service":
            words += (address[0] for address in _ADDRESS.finditer(leaf.text))
    return words


def _labels(item: Resource) -> list[str]:
    labels = (leaf for leaf in item.root.leaves() if leaf.path[-2:-1] == ("labels",))
    own = (leaf for leaf in labels if not str(leaf.path[-1]).endswith(_ON_EVERYTHING))
    return [word for leaf in own for word in _first_word(leaf)]


def _required_labels(item: Resource) -> list[str]:
    selector = item.spec["selector"]
    entries = (selector["matchLabels"] or selector).items()
    return [word for _, value in entries if value.text for word in _first_word(value)]


def _has_pods(service: Resource, loaded: Sequence[Resource]) -> bool:
    required = set(_required_labels(service))
    beside = (item for item in loaded if item.unit == service.unit and item.kind in WORKLOAD_KINDS)
    return any(required.issubset(item.once(_labels)) for item in beside)


def _first_word(field: Field) -> list[str]:
    """As far as it is known."""
    return _WORD.findall(_UNKNOWN.split(str(field.value).lower())[0])[:1]


def _sources(asker: Resource) -> Iterator[Field]:
    """Where it takes files, values and variables from. The rest may list every application."""
    leaves = asker.spec.leaves()
    return (
        leaf for leaf in leaves if any(str(step).endswith(("From", "Ref")) for step in leaf.path)
    )


def _typos(words: set[str], meant: set[str]) -> set[str]:
    """Those of the words that are a typo for one that is meant."""
    by_length = grouped(((word, set(word)) for word in words), lambda pair: len(pair[0]))
    return {
        word
        for name, letters in ((name, set(name)) for name in meant if len(name) > 2)
        for length in range(len(name) - 2, len(name) + 3)
        for word, own in by_length.get(length, ())
        if len(letters ^ own) <= 4 and is_typo(word, name)
    }
