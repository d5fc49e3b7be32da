"""What a strategic merge patch or a JSON patch sets."""

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import Field
from auditor.documents.fields import FieldPath, descend, pointer_steps
from auditor.model.resources import is_custom_group
from auditor_plugins.sources.kustomize.blame.matching import counterpart, has, merge_keys, same_key
from auditor_plugins.sources.kustomize.blame.steps import Identity, Step, Write, is_targeted

# A merge patch has these to find its object, and does not set them.
_ADDRESS = (("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace"))


class MergePatch(Step, Struct, frozen=True):
    root: Field
    target: Field
    renames: bool

    def selects(self, identity: Identity) -> bool:
        if self.target:
            return is_targeted(self.target, identity)
        metadata = self.root["metadata"]
        namespace = metadata["namespace"].text
        return (
            self.root["kind"].text == identity.kind
            and metadata["name"].text in identity.names
            and (namespace or "default") in [each or "default" for each in identity.namespaces]
        )

    def advance(self, identity: Identity) -> Identity:
        return identity.renamed(self.root["metadata"]["name"].text) if self.renames else identity

    def write(self, built: Field, path: FieldPath) -> Write | None:
        if path in _ADDRESS or path in ((), ("metadata",)):
            return None
        merges = _has_merge_schema(built)
        found = counterpart(self.root, built, path, keyed=merges)
        if found is None or not found:
            return None
        in_item = len(path) > 2 and isinstance(path[-2], int)
        restates = merges and in_item and path[-1] in merge_keys(descend(built, path[:-2]))
        return Write(found, found.value, restates=restates)

    def removal(self, built: Field, path: FieldPath) -> Field | None:
        holder = counterpart(self.root, built, path[:-1], keyed=_has_merge_schema(built))
        if holder is None or not has(holder, path[-1]):
            return None
        entry = holder[path[-1]]
        return entry.key if not entry or entry["$patch"].text == "delete" else None


def _has_merge_schema(built: Field) -> bool:
    """The lists of a custom resource are replaced whole."""
    return not is_custom_group(built["apiVersion"].text.rpartition("/")[0])


class JsonPatch(Step, Struct, frozen=True):
    operations: Field
    target: Field

    def selects(self, identity: Identity) -> bool:
        return is_targeted(self.target, identity)

    def advance(self, identity: Identity) -> Identity:
        for operation in self.operations:
            if operation["op"].text in ("add", "replace"):
                if operation["path"].text == "/metadata/name":
                    identity = identity.renamed(operation["value"].text)
                elif operation["path"].text == "/metadata/namespace":
                    identity = identity.moved(operation["value"].text)
        return identity

    def write(self, built: Field, path: FieldPath) -> Write | None:
        writes = [each for item in self.operations if (each := _write(item, built, path))]
        value = descend(built, path).value
        writes.sort(key=lambda write: (write.value == value, not write.tentative))
        return writes[-1] if writes else None

    def removal(self, built: Field, path: FieldPath) -> Field | None:
        for operation in self.operations:
            removed = {"remove": operation["path"], "move": operation["from"]}
            pointer = removed.get(operation["op"].text)
            if pointer is not None and pointer_steps(pointer.text) == [str(step) for step in path]:
                return pointer
        return None


def _write(operation: Field, built: Field, path: FieldPath) -> Write | None:
    verb, steps = operation["op"].text, pointer_steps(operation["path"].text)
    if verb not in ("add", "replace", "copy", "move") or len(steps) > len(path):
        return None
    reached, below = path[: len(steps)], path[len(steps) :]
    pairs = list(zip(steps, reached, strict=True))
    if any(step != actual for step, actual in pairs if isinstance(actual, str)):
        return None
    # An index is of the list as it was then; later steps may have moved the item.
    moved = [step != str(actual) for step, actual in pairs]
    holder, value = descend(built, reached), operation["value"]
    if verb in ("copy", "move"):
        claim = Write(operation["path"], descend(built, path).value, literal=False)
        return replace(claim, tentative=any(moved))
    if reached and isinstance(reached[-1], int):
        keys = merge_keys(descend(built, reached[:-1]))
        moved[-1] = not (value.value == holder.value or same_key(value, holder, keys))
    found = counterpart(value, holder, below, keyed=False)
    if found is None:
        return None
    return Write(found, found.value, any(moved), key=None if below else operation["path"])
