"""Helm releases that an object asks for, whether or not their chart can be rendered."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.derived import merge
from auditor.documents.fields import Field, descend
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.versions import Version


class Release(Struct, frozen=True, eq=False):
    """`values` are mappings, later ones winning. `rendered` says whether its objects are known.

    `patched` are the kinds that patches change afterwards; what is not a plain name may be any.
    """

    owner: Resource
    chart: Field
    version: Field
    namespace: str | None
    values: tuple[Field, ...]
    rendered: bool
    patched: frozenset[str] = frozenset()
    hides_values: bool = False  # there are more, which the input does not show
    outlined: bool = False  # it is not rendered, but its Services and pods are known in outline
    names: frozenset[str] = frozenset()  # of the objects in that outline
    made: Sequence[Resource] = ()  # what its chart wrote, if it is rendered
    repository: str = ""  # of a remote chart; never printed, as it may hold a password
    # By dotted path, the variable that an installer fills a value from. `values` win over them.
    variables: Mapping[str, tuple[str, Field]] = {}

    def with_patches(self, kinds: Iterable[str]) -> "Release":
        return replace(self, patched=self.patched.union(kinds))

    def decides(self, *kinds: str) -> bool:
        """Whether its values have the last word on objects of these kinds."""
        return all(kind.isalnum() and kind not in kinds for kind in self.patched)

    def outlines(self, made: Resource) -> bool:
        """Whether this stands in for one of its objects, so that its values may say more."""
        return made.name in self.names and may_share_namespace(self.namespace, made.namespace)

    @property
    def chart_name(self) -> str:
        return self.chart.text.rstrip("/").rpartition("/")[2]

    @property
    def chart_version(self) -> Version | None:
        """The newest that its version or range allows; `None` if that is open."""
        return Version.newest_in(self.version.text)

    @property
    def merged_values(self) -> Field:
        """Empty if it is given none."""
        layers = [layer for layer in self.values if isinstance(layer.value, dict)]
        return merge(layers) if layers else self.chart["values"]

    def value(self, *path: str) -> Field:
        """The winning value at a path; an empty field if none is given."""
        found = (descend(layer, path) for layer in reversed(self.values))
        _, filled = self.variables.get(".".join(path), ("", self.chart[path[0]]))
        return next(filter(None, found), filled)

    def name_of(self, path: str) -> str:
        """What the user calls the value at a dotted path."""
        name, filled = self.variables.get(path, (path, None))
        return name if self.value(*path.split(".")) is filled else path

    def texts_in_use(self) -> Iterator[tuple[str, Field, Field]]:
        """Each text at any depth with its name and its holder, unless it is switched off."""
        values = self.merged_values
        return _texts("", values, values)


def _texts(name: str, value: Field, holder: Field) -> Iterator[tuple[str, Field, Field]]:
    if isinstance(value.value, str):
        yield name, value, holder
    elif isinstance(value.value, list):
        for item in value:
            if item["name"].text and isinstance(item["value"].value, str):
                yield item["name"].text, item["value"], value
            else:
                yield from _texts(name, item, holder)
    elif isinstance(value.value, dict) and value.value.get("enabled") is not False:
        for key, child in value.items():
            yield from _texts(str(key), child, value)
