"""Label selectors, and how a set of labels falls short of one."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import IntEnum, auto

from msgspec import Struct

from auditor.documents.fields import Field, is_unresolved
from auditor.model.near_miss import has_typo_of, is_typo
from auditor.model.services import Service
from auditor.model.workloads import Workload


class Difference(IntEnum):
    """How a selector's entry misses a pod's labels, from the most telling to the least."""

    KEY_TYPO = auto()
    VALUE_TYPO = auto()
    KEY_PREFIX = auto()
    OTHER_KEY = auto()
    LACKING = auto()
    OTHER_VALUE = auto()  # no near miss: it may well mean other pods


class Mismatch(Struct, frozen=True):
    """`wanted` is the selector's value, and `carried` the label that comes closest, if any."""

    difference: Difference
    holder: Workload | Service
    wanted: Field
    carried: Field | None

    @property
    def is_typo(self) -> bool:
        return self.difference <= Difference.KEY_PREFIX

    @property
    def selector_side(self) -> Field:
        """The part of the selector's entry that differs."""
        return self._side(self.wanted)

    @property
    def holder_side(self) -> Field:
        return self.holder.labels_at if self.carried is None else self._side(self.carried)

    def _side(self, entry: Field) -> Field:
        return (
            entry
            if self.difference in (Difference.VALUE_TYPO, Difference.OTHER_VALUE)
            else entry.key
        )


def pair_text(entry: Field) -> str:
    return f"{entry.key.text}={entry.text}"


def labels_in(field: Field | None) -> dict[str, str]:
    return {key: value.text for key, value in field.items()} if field else {}


def has_label(holder: Workload | Service, key: str) -> bool:
    return key in holder.labels


def label_of(holder: Workload | Service, key: str) -> str:
    return holder.labels.get(key, "")


def carries(holder: Workload | Service, key: str, value: str) -> bool:
    if holder.labels.get(key) == value:
        return True
    pattern = holder.added_labels.get(key)
    return pattern is not None and re.fullmatch(pattern, value) is not None


def compare(holder: Workload | Service, selector: Mapping[str, Field], key: str) -> Mismatch:
    """How a Service, or a workload's pods, miss the entry `key` of a selector."""
    wanted, labels = selector[key], holder.labels

    def mismatch(difference: Difference, carried: str | None) -> Mismatch:
        return Mismatch(difference, holder, wanted, holder.labels_at[carried] if carried else None)

    if key in labels and is_typo(wanted.text, labels[key]):
        return mismatch(Difference.VALUE_TYPO, key)
    same_value = [other for other, value in labels.items() if value == wanted.text]
    for other in same_value:
        if is_typo(key, other):
            return mismatch(Difference.KEY_TYPO, other)
    for other in holder.added_labels:
        if is_typo(key, other) and carries(holder, other, wanted.text):
            return mismatch(Difference.KEY_TYPO, None)
    unused = [other for other in same_value if other not in selector]
    for other in unused:
        if other.rpartition("/")[2] == key.rpartition("/")[2]:
            return mismatch(Difference.KEY_PREFIX, other)
    if key in labels:
        return mismatch(Difference.OTHER_VALUE, key)
    if key in holder.added_labels:
        example = holder.added_labels[key].replace("\\d+", "0").replace("\\", "")
        typo = is_typo(re.sub(r"\d+$", "0", wanted.text), example)
        # A CronJob's own name, for that of its Jobs.
        typo = typo or example == f"{wanted.text}.+"
        return mismatch(Difference.VALUE_TYPO if typo else Difference.OTHER_VALUE, None)
    return (
        mismatch(Difference.OTHER_KEY, unused[0]) if unused else mismatch(Difference.LACKING, None)
    )


def satisfies(labels: Mapping[str, str], expression: Field) -> bool:
    """One entry of `matchExpressions`. An operator that Kubernetes refuses matches nothing."""
    value, values = labels.get(expression["key"].text), expression["values"].texts
    match expression["operator"].text:
        case "In":
            return value in values
        case "NotIn":
            return value not in values
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
        case "Gt" | "Lt" as operator:
            return len(values) == 1 and compares(value or "", operator, values[0])
    return False


def compares(value: str, operator: str, bound: str) -> bool:
    """`Gt` or `Lt`, which hold only between whole numbers."""
    try:
        return int(value) > int(bound) if operator == "Gt" else int(value) < int(bound)
    except ValueError:
        return False


def own_selector(workload: Workload) -> dict[str, Field]:
    """The plain entries of the selector by which a workload finds its own pods."""
    selector = workload.resource.spec["selector"]
    is_plain = workload.resource.kind in ("ReplicationController", "DeploymentConfig")
    return dict((selector if is_plain else selector["matchLabels"]).items())


def misses_of_own_template(workload: Workload) -> list[Mismatch | Field]:
    """Each entry or expression of a workload's selector that its template does not satisfy."""
    selector, labels = own_selector(workload), workload.labels
    keys = [key for key, wanted in selector.items() if labels.get(key) != wanted.text]
    expressions = workload.resource.spec["selector"]["matchExpressions"]
    unmet = [expression for expression in expressions if not satisfies(labels, expression)]
    if not (keys or unmet) or has_typo_of(workload.template["metadata"], "labels"):
        return []
    entries = (*(value for _, value in workload.labels_at.items()), *selector.values())
    if any(entry.unresolved or entry.key.unresolved for entry in entries):
        return []
    return [*(compare(workload, selector, key) for key in keys), *unmet]


class LabelSelector(Struct, frozen=True):
    """`matchLabels` and `matchExpressions`, all of which must hold. An empty one matches all.

    What an omitted selector means differs from field to field, and is left to the caller.
    A match is `None` where it depends on a variable, or on labels that are not known.
    """

    root: Field

    @property
    def entries(self) -> dict[str, Field]:
        return dict(self.root["matchLabels"].items())

    @property
    def pairs(self) -> dict[str, str]:
        return labels_in(self.root["matchLabels"])

    @property
    def expressions(self) -> list[Field]:
        return list(self.root["matchExpressions"])

    @property
    def is_empty(self) -> bool:
        return not (self.entries or self.expressions)

    @property
    def is_malformed(self) -> bool:
        """Such as labels written straight under the selector."""
        written = self.root.value
        if not isinstance(written, dict):
            return written is not None
        return (
            not written.keys() <= {"matchLabels", "matchExpressions"}
            or not isinstance(written.get("matchLabels") or {}, dict)
            or not isinstance(written.get("matchExpressions") or [], list)
        )

    def matches(self, labels: Mapping[str, str], *, partial: bool = False) -> bool | None:
        """With `partial`, the object may have more labels than these."""
        partial = partial or any(map(is_unresolved, labels))
        return self.matches_unless(labels, lambda key, _: partial and key not in labels)

    def unmet(self, labels: Mapping[str, str]) -> list[Field]:
        """The entries and expressions that the labels certainly miss."""
        answers = self._answers(labels, lambda key, _: False)
        return [part for part, answer in answers if answer is False]

    def matches_pods(self, workload: Workload) -> bool | None:
        """Whether all of a workload's pods match; `None` also where only some of them may."""

        def is_open(key: str, value: str | None) -> bool:
            if key in workload.added_labels:
                return value is None or carries(workload, key, value)
            return key not in workload.labels and any(map(is_unresolved, workload.labels))

        return self.matches_unless(workload.labels, is_open)

    def matches_unless(
        self, labels: Mapping[str, str], is_open: Callable[[str, str | None], bool]
    ) -> bool | None:
        """`is_open` tells whether the object may have a key, with a given value or with any."""
        if self.is_malformed:
            return None
        return all_of(answer for _, answer in self._answers(labels, is_open))

    def _answers(
        self, labels: Mapping[str, str], is_open: Callable[[str, str | None], bool]
    ) -> Iterator[tuple[Field, bool | None]]:
        for key, wanted in self.entries.items():
            unknown = any(map(is_unresolved, (key, wanted.value, labels.get(key))))
            unknown = unknown or is_open(key, wanted.text)
            yield wanted, None if unknown else labels.get(key) == wanted.text
        for expression in self.expressions:
            key = expression["key"].text
            unknown = any(map(is_unresolved, (key, labels.get(key), *expression["values"].texts)))
            unknown = unknown or is_open(key, None)
            yield expression, None if unknown else satisfies(labels, expression)

    def __str__(self) -> str:
        parts = [pair_text(entry) for entry in self.entries.values()]
        for expression in self.expressions:
            values = f" ({', '.join(expression['values'].texts)})" if expression["values"] else ""
            parts.append(f"{expression['key'].text} {expression['operator'].text}{values}")
        return ", ".join(parts) or "{}"


def all_of(answers: Iterable[bool | None]) -> bool | None:
    """`and`, where `None` is unknown."""
    result: bool | None = True
    for answer in answers:
        if answer is False:
            return False
        result = result and answer
    return result


def any_of(answers: Iterable[bool | None]) -> bool | None:
    """`or`, where `None` is unknown."""
    result: bool | None = False
    for answer in answers:
        if answer:
            return True
        if answer is None:
            result = None
    return result
