"""What the words of a unit that is not loaded say of its objects."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from itertools import combinations

from auditor.sources.bearing import Bearing, without_ordinary_groups
from auditor.sources.manifests import SCHEMA_BLOCK

_COMMENT = re.compile(r"(?m)^[ \t]*#.*")
WORD = re.compile(r"[a-z0-9][\w.-]*\w|[a-z0-9]")
_NAME = re.compile(
    r"""(?m)(?:^[ -]{0,2}name|releasename|nameoverride|nameprefix|nodeport|clusterip|balancerip"""
    r"""|metadata["']?:(?s:.{0,400}?)[\s{,"']name)["']?:[ \t]*(?:&[\w-]++ )?["']?([\w.-]*)"""
)
_GENERATORS = re.compile(r"(?m)^(?:configmap|secret)generator:.*(?:\n(?:[ -].*)?$)*")
_ANY_NAME = re.compile(r"""\bname["']?:[ \t]*["']?([\w.-]*)""")
# One pattern for each key, since `re` is quick to find only a fixed start.
_IDENTITY = [
    *(
        re.compile(rf"""{key}["']?:[ \t]*([^\s,]+)""")
        for key in ("\n {0,2}namespace", "apiversion", "chart", "image", "repository", "url")
    ),
    re.compile(r"""- ["']?(?=\w[\w-]*+[.:@])([^\s/]*+/\S+)"""),  # a remote base
]
# The first branch passes over the kind of another object, as under `issuerRef`.
_KIND = re.compile(
    r"(?:ref|target):\n( +)(?:(?:group|name|namespace|version):.*\n\1)*kind:"
    r"""|kind(?<![\w-]kind)["']?:[ \t]*["']?(\w+)"""
)
_SELECTOR = re.compile(r"(?s)(?:selector|commonlabels|pairs:)(?=(.{0,400}))")
_LABELS = re.compile(r"""labels(?<!matchlabels)["']?:.*(?:\n( *).*(?:\n\1.*)*)?""")
_AS_NAMESPACE = r"""["']?:[ \t]*(?:&[\w-]++ )?["']?([\w-]*+(?:\$\{|\{\{)?)"""
_NAMESPACE = re.compile(rf"namespace\w{{0,20}}+{_AS_NAMESPACE}")
_MOVED_TO = re.compile(rf"(?:targetnamespace|namespaceoverride){_AS_NAMESPACE}")
# By these an object may land in any namespace: a patch, a replacement, a chart that kustomize
# inflates, and a policy that is written in values.
_MOVING = re.compile(
    r"""/metadata/namespace|[-\[] ?["']?metadata\.namespace|\nhelmcharts:|namespacetransformer"""
    r"""|kind(?:(?<=    kind)|(?<=- kind)|(?<="kind)")[:"' ]++\w*networkpolicy"""
)
_OF_RELEASE = re.compile(r"\{\{-? ?\$?\.release\.namespace")
# Its descriptions have every word of Kubernetes, and may be most of a repository.
_SCHEMA = re.compile(SCHEMA_BLOCK)


class Passage:
    """Some text in lower case, read once however many units share it, as releases do a chart."""

    def __init__(self, texts: Iterable[str]) -> None:
        text = _SCHEMA.sub("", "\n".join(texts)).replace("\\n", "\n")
        self.text = _COMMENT.sub("", text).lower()

    @cached_property
    def words(self) -> set[str]:
        return words_in(self.text)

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
        return words_in(" ".join(_SELECTOR.findall(self.text)))

    @cached_property
    def labels(self) -> set[str]:
        return words_in(" ".join(found[0] for found in _LABELS.finditer(self.text)))

    @cached_property
    def namespaces(self) -> set[str]:
        return set(_NAMESPACE.findall(_OF_RELEASE.sub("", self.text)))

    @cached_property
    def moves_objects(self) -> bool:
        return _MOVING.search(f"\n{self.text}") is not None

    @cached_property
    def identities(self) -> set[str]:
        text = without_ordinary_groups(self.text)
        values = " ".join(value for key in _IDENTITY for value in key.findall(text))
        kinds = {kind for _, kind in _KIND.findall(self.text) if kind}
        runs = {run for word in set(WORD.findall(values)) for run in runs_of(word)}
        # `web-traefik` is more likely an application's route than a part of the controller.
        runs.update(run for name in self.names for run in runs_of(name) if name.startswith(run))
        return runs | kinds | {f"kind:{kind}" for kind in kinds}


class Text:
    """What a unit's `files` say, and what it is `given`. It may be forced into a `namespace`."""

    def __init__(self, files: Passage, given: Passage, namespace: str = "") -> None:
        self._files, self._given, self._namespace = files, given, namespace

    @cached_property
    def words(self) -> set[str]:
        return self._files.words | self._given.words

    @cached_property
    def names(self) -> set[str]:
        return self._files.names | self._given.names

    def may_select(self, labels: set[str]) -> bool:
        return any(labels & each.words and labels & each.selected for each in self._passages)

    def names_any(self, objects: Iterable[tuple[str, str]]) -> bool:
        """Whether it has the name of one of these, and no such object of its own."""
        return any(
            name in self.words and not (name in self.names and f"kind:{kind}" in self._identities)
            for kind, name in objects
        )

    def may_carry(self, labels: set[str]) -> bool:
        """A chart makes labels of its names."""
        return any(labels & each.labels or labels & each.names for each in self._passages)

    def may_be_in(self, namespaces: Collection[str | None]) -> bool:
        """`None` is a namespace that is not known."""
        own = self._namespaces
        return not own or None in namespaces or not own.isdisjoint(namespaces)

    def may_define(self, namespaces: set[str | None]) -> bool:
        return not self.words.isdisjoint(namespaces) and "kind:namespace" in self._identities

    def has_any(self, parts: Iterable[str]) -> bool:
        return any(part.lower() in each.text for part in parts for each in self._passages)

    def is_a(self, bearing: Bearing) -> bool:
        return not bearing.identities.isdisjoint(self._identities)

    def has(self, bearing: Bearing) -> bool:
        return self.is_a(bearing) or not bearing.mentions.isdisjoint(self.words)

    @cached_property
    def _namespaces(self) -> set[str]:
        """Those that its objects may be in; none if it could be any."""
        if self._namespace:  # A release can still go to another than its own.
            moved = (name for each in self._passages for name in _MOVED_TO.findall(each.text))
            found = {self._namespace, *moved}
        else:
            found = self._files.namespaces | self._given.namespaces
        is_open = any(each.moves_objects for each in self._passages)
        return set() if is_open or any("{" in name for name in found) else found - {""}

    @property
    def _passages(self) -> tuple[Passage, Passage]:
        return self._files, self._given

    @cached_property
    def _identities(self) -> set[str]:
        return self._files.identities | self._given.identities


def words_in(text: str) -> set[str]:
    """A name with dots also counts by its parts, as `db` in `db.shop.svc`."""
    words = set(WORD.findall(text))
    return words | {part for word in words if "." in word for part in word.split(".")}


@lru_cache(maxsize=4096)
def runs_of(word: str) -> tuple[str, ...]:
    """A release and an operator put their own words around a name."""
    parts = word.split("-")[:8]
    spans = combinations(range(len(parts) + 1), 2)
    return word, *("-".join(parts[start:end]) for start, end in spans)
