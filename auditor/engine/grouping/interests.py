"""Tells from its words alone whether a unit that is not loaded may bear on loaded objects."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from auditor.documents.fields import Field
from auditor.engine.grouping.vocabulary import WORD, Text, runs_of, words_in
from auditor.model.cluster import grouped
from auditor.model.core_kinds import WORKLOAD_KINDS
from auditor.model.near_miss import is_typo
from auditor.model.resources import Resource, may_share_namespace
from auditor.sources.bearing import bearings

_UNKNOWN = re.compile(r"\{\{|\$\{")
_ADDRESS = re.compile(r"\d+(\.\d+){3}")
_CLAIMING = frozenset({"host", "hosts", "hostnames", "hostname", "nodePort", "hostPort"})
_FEW = 5
_ON_EVERYTHING = ("managed-by", "heritage", "version", "chart")
_IN_A_PATH = WORKLOAD_KINDS | {"Service", "Ingress", "NetworkPolicy"}


class Interests:
    """What some objects define and refer to. `text` is what they are made from.

    `loaded` are all objects of their cluster so far.

    Two units are near if one is in, or names, a namespace of the other. If not, a reference may
    still have left the namespace out by mistake. But it is not taken to misspell the name as well,
    nor to pass over an object of its own unit.
    """

    def __init__(
        self,
        objects: Sequence[Resource],
        askers: Sequence[Resource],
        loaded: Sequence[Resource],
        text: Text,
    ) -> None:
        self._text = text
        # A deployer gives its default namespace to a Namespace too.
        self._namespaces = {item.namespace for item in objects if item.kind != "Namespace"}
        self._homes = _homes(objects)
        self._guards = any(text.has(bearing) for bearing in bearings() if bearing.local)
        if self._guards:
            # What breaks may be a connection to or from any pod of the namespace.
            objects = [*objects, *(it for it in loaded if _is_placed(it, self._homes))]
        self._peers = self._homes | {it.namespace for it in loaded if it.kind in WORKLOAD_KINDS}
        self._targets = {pair for item in objects for pair in _as_target(item)}
        self._shared = {item.name.lower() for item in objects if not _is_namespaced(item)}
        self._claims = {word for item in objects for word in item.once(_claims)}
        self._labels = {label for item in objects for label in item.once(_labels)}
        self._selectors = [own for item in objects for own in item.once(_selectors)]
        self._said = {word for item in objects for word in item.once(_said_by)}
        self._look_through(loaded, {item.name for item in objects if item.kind == "Service"})
        self._names = {name for _, name in self._targets}
        self._said.update(word for item in askers for word in item.once(sources_of))
        self._places = {*self._homes, *self._said, *(item.namespace for item in askers)}

    def _look_through(self, loaded: Sequence[Resource], services: set[str]) -> None:
        """A Service or a ConfigMap can join these objects to others that they never name."""
        said = set(self._said)
        for item in loaded:
            if item.kind == "ConfigMap":
                words = words_at(item.root["data"])
                if words & services:
                    self._targets.update(_as_target(item))
                if item.name in said:
                    self._said |= words
            elif item.kind == "Service" and (required := _required_labels(item)):
                if self._labels.issuperset(required):
                    self._targets.update(_as_target(item))
                elif item.name in said and not _has_pods(item, loaded):
                    self._selectors.append(required)

    def concerning(self, others: Sequence[Text]) -> Collection[Text]:
        """Those that may bear on these objects, or these on them."""
        mentions = Counter(word for other in others for word in other.words)
        frequent = {word for word, count in mentions.items() if count > max(_FEW, len(others) / 2)}
        naming = self._naming(others, mentions, frequent)
        found = naming | self._named(others, frequent)
        # An object need not say which namespace its deployer puts it in.
        found |= {other for other in others if other.may_define(self._namespaces)}
        beside = {other for other in others if other.may_be_in(self._homes)}
        found |= beside if self._guards else set()
        words = self._said.union(self._text.words, *(other.words for other in naming))
        for bearing in bearings():
            # What a controller names is most likely its Service or its settings.
            parts = (self._text, *(naming & beside)) if bearing.controls else (self._text,)
            if not bearing.local and any(part.is_a(bearing) for part in parts):
                return others
            if not bearing.users or bearing.users & words:
                having = (other for other in others if other.has(bearing))
                found.update(o for o in having if not bearing.local or o.may_be_in(self._peers))
        return found

    def _naming(
        self, others: Sequence[Text], mentions: Counter[str], frequent: set[str]
    ) -> set[Text]:
        """Those that may name or select these objects, be selected, or contend with them."""
        # A selector needs all its labels, so the rarest will do.
        required = {min(own, key=mentions.__getitem__) for own in self._selectors}
        sought, homes = self._names | required, set(filter(None, self._homes))
        homes |= _typos(set(mentions), homes)
        near = {o for o in others if o.may_be_in(self._homes) or homes & o.words}
        nearby = sought | _typos({word for other in near for word in other.words}, sought)
        anywhere = self._claims | self._shared | _typos(set(mentions), self._shared)
        # No selector rests on a label that most units have.
        labels, required = self._labels - frequent, required - frequent
        return {
            other
            for other in others
            if (nearby & other.words if other in near else other.names_any(self._targets))
            or anywhere & other.words
            or other.may_select(labels)
            or other.may_carry(required)
        }

    def _named(self, others: Sequence[Text], frequent: set[str]) -> set[Text]:
        said = self._said
        exact = said | {run for word in said - self._namespaces for run in runs_of(word)}
        near = {other for other in others if other.may_be_in(self._places)}
        nearby = exact | _typos({name for other in near for name in other.names}, said)
        # Releases of one chart share its names, which their own then set apart.
        nearby -= self._text.names & frequent
        # A word that most units have is no name, but may be the API group of a definition.
        afar = exact - self._names - {word for word in frequent if "." not in word}
        return {other for other in others if (nearby if other in near else afar) & other.names}


def words_at(field: Field) -> set[str]:
    return words_in(" ".join(str(leaf.value) for leaf in field.leaves()).lower())


def offered_by(item: Resource) -> Iterator[tuple[str, str]]:
    """The labels and ports by which others find and reach it."""
    yield from (("label", word) for word in item.once(_labels))
    for leaf in item.spec.leaves():
        if leaf.path[-3:-2] == ("ports",) and leaf.path[-1] != "targetPort":
            yield str(leaf.path[-1]), leaf.text


def _as_target(item: Resource) -> list[tuple[str, str]]:
    return [(item.kind.lower(), name) for name in WORD.findall(item.name.lower())]


def _is_namespaced(item: Resource) -> bool:
    return item.namespace is not None and item.kind != "Namespace"


def _is_placed(item: Resource, homes: set[str | None]) -> bool:
    return item.kind in _IN_A_PATH and any(may_share_namespace(item.namespace, it) for it in homes)


def _homes(objects: Sequence[Resource]) -> set[str | None]:
    """Their namespaces. `None` counts only for a kind that surely needs one, or for want of any."""
    placed = (item for item in objects if _is_namespaced(item) or item.kind in _IN_A_PATH)
    return {item.namespace for item in placed} or {None}


def _said_by(item: Resource) -> set[str]:
    return words_at(item.root)


def _claims(item: Resource) -> list[str]:
    """The hosts, ports and addresses for which others may contend."""
    words: list[str] = []
    for leaf in item.root.leaves():
        if not _CLAIMING.isdisjoint(leaf.path):
            words += _first_word(leaf)
        elif item.kind == "Service":
            words += (address[0] for address in _ADDRESS.finditer(leaf.text))
    return words


def _labels(item: Resource) -> list[str]:
    labels = (leaf for leaf in item.root.leaves() if leaf.path[-2:-1] == ("labels",))
    own = (leaf for leaf in labels if not str(leaf.path[-1]).endswith(_ON_EVERYTHING))
    return [word for leaf in own for word in _first_word(leaf)]


def _selectors(item: Resource) -> list[list[str]]:
    """For each way to match one of its selectors, the labels that it takes."""
    found: dict[object, list[str]] = {(): _required_labels(item)}
    for leaf in item.spec.leaves():
        if leaf.path[-2:-1] == ("matchLabels",):
            found.setdefault(leaf.path[:-1], []).extend(_first_word(leaf))
        elif leaf.path[-4:-3] == ("matchExpressions",) and "nodeAffinity" not in leaf.path:
            found[leaf.path] = _first_word(leaf)
    return list(filter(None, found.values()))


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
    return WORD.findall(_UNKNOWN.split(str(field.value).lower())[0])[:1]


def sources_of(asker: Resource) -> set[str]:
    """Where it takes files, values and variables from. The rest may list every application."""
    return {
        word
        for leaf in asker.spec.leaves()
        if any(str(step).endswith(("From", "Ref")) for step in leaf.path)
        for word in words_at(leaf)
    }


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
