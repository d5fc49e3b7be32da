"""What the input does not show, and lookups that take it into account."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Generic, TypeVar

from msgspec import Struct

from auditor.documents.fields import Field
from auditor.model.resources import may_share_namespace

T_co = TypeVar("T_co", covariant=True)

PODS_AND_SERVICES = frozenset({"Pod", "Service"})
# Labels that say which program a pod runs. Others, such as `component`, fit any program.
NAMING_LABELS = frozenset({"app", "app.kubernetes.io/name", "k8s-app", "name"})


class Install(Struct, frozen=True):
    """What can be told of a chart or manifest that was not read.

    The names and labels of its pods and Services contain one of `named_after`; any, if it is empty.
    That is a fact for a well-known product, which `brings` only these other kinds. For the rest,
    `brings` is `None`, and the names are a convention that some charts do not follow. These may
    bring any kind but those that their name `rules_out`.
    """

    named_after: tuple[str, ...] = ()
    brings: frozenset[str] | None = None
    rules_out: frozenset[str] = frozenset()

    def may_bring(self, kind: str) -> bool:
        return kind not in self.rules_out if self.brings is None else kind in self.brings

    @property
    def words(self) -> list[str]:
        """A name fits if, without its dashes, it has one of them."""
        return [word.replace("-", "") for word in self.named_after] or [""]

    def fits(self, name: str) -> bool:
        plain = name.lower().replace("-", "")
        return any(word in plain for word in self.words)

    def fits_selector(self, selector: Mapping[str, str]) -> bool:
        return NAMING_LABELS.isdisjoint(selector) or any(map(self.fits, selector.values()))


class Gap(Struct, frozen=True, eq=False):
    """Something that may supply objects which the input does not show.

    `subject` is what `accept-gaps` matches: `Kind/namespace/name`, or `File/path`, `Chart/path`
    and the like. `reason` is a clause such as "its chart is remote"; `remedy` closes the gap.
    If the reason names an object or a file, `cause` says the same of all such gaps.

    The scope is `kinds` (`Pod` for pods of any workload; `None` for every kind), `namespace`
    (`None` for any) and `names` (globs; empty for any). Pods that an operator is known to make
    are given by `labels`, globs over `key=value`. They are `labelled` with their resource's name
    under these keys, and have no key that fits none of any `label_keys`. A remote chart or manifest
    is an `install`.

    A gap that is not `listed` is reported only when a lookup runs into it. One that acts
    `at_run_time` is a program that may make or label pods, and is weaker evidence than the others.
    An `advisory` gap is too common to ask the user to accept it, and does not fail `--strict`.
    One that `hides_values` may override those of its unit, so no finding may rest on them.
    Where the audit itself `failed`, as on a broken tool or a limit, the exit code is 2.
    One that is the `rest_of` a source holds objects that are applied together with its others.

    An add-on has `renamed` a name, or a label `key=value`, that is usual elsewhere: each pair holds
    that and its own. A gap that stands only for what is `usual` gives way to it.
    """

    subject: str
    reason: str
    remedy: str = ""
    at: Field | None = None
    kinds: frozenset[str] | None = PODS_AND_SERVICES
    namespace: str | None = None
    names: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()
    listed: bool = True
    at_run_time: bool = False
    advisory: bool = False
    hides_values: bool = False
    failed: bool = False
    cause: str = ""
    install: Install | None = None
    labelled: tuple[tuple[str, str], ...] = ()
    label_keys: tuple[str, ...] = ()
    rest_of: str = ""
    renamed: tuple[tuple[str, str], ...] = ()
    usual: bool = False
    shown: frozenset[str] = frozenset()  # kinds of which a snapshot lists what it supplies

    @property
    def product(self) -> Install | None:
        """Its install, if that is of a well-known product."""
        return self.install if self.install and self.install.brings is not None else None

    @property
    def is_open(self) -> bool:
        """Whether nothing is known of what it supplies but the kinds and the namespace."""
        return not (self.names or self.labels or self.product)

    def words(self) -> list[str]:
        """Each name, or label `key=value`, that it may supply has one of these in it."""
        if self.is_open or self.product:
            return [""]
        return list(map(_longest_literal, (*self.names, *self.labels)))

    def may_supply(self, kind: str, namespace: str | None = None, name: str | None = None) -> bool:
        if kind in self.shown or (self.kinds is not None and kind not in self.kinds):
            return False
        if not may_share_namespace(self.namespace, namespace):
            return False
        if name is None or self.is_open:
            return True
        if self.product:
            return kind not in PODS_AND_SERVICES or self.product.fits(name)
        return any(fnmatchcase(name, pattern) for pattern in self.names)

    def is_known_to_label(self, namespace: str | None, selector: Mapping[str, str]) -> bool:
        return (
            self.may_supply("Pod", namespace)
            and self._is_not_anothers(selector)
            and any(
                fnmatchcase(f"{key}={value}", pattern)
                for key, value in selector.items()
                for pattern in self.labels
            )
        )

    def may_supply_pods(self, namespace: str | None, selector: Mapping[str, str]) -> bool:
        if self.product:
            return self.may_supply("Pod", namespace) and self.product.fits_selector(selector)
        return self.is_known_to_label(namespace, selector) or (
            self._is_not_anothers(selector)
            and any(self.may_supply("Pod", namespace, value) for value in selector.values())
        )

    def _is_not_anothers(self, selector: Mapping[str, str]) -> bool:
        return all(selector.get(key, name) == name for key, name in self.labelled)


@lru_cache(maxsize=2**14)  # Each of many clusters has the names of all the others.
def _longest_literal(glob: str) -> str:
    return max(re.split(r"[*?]|\[.*", glob, flags=re.S), key=len)


class Found(Struct, Generic[T_co], frozen=True):
    value: T_co


class Unknown(Struct, frozen=True):
    gap: Gap

    @property
    def reason(self) -> str:
        return self.gap.reason


class Unreadable(Struct, frozen=True, eq=False):
    """Input that should have been auditable and is broken. It becomes a finding."""

    message: str
    at: Field
    help: str = ""
