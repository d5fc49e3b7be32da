"""A module with its arguments: its variables, locals, resources and the modules that it calls."""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from posixpath import relpath

from msgspec.structs import replace

from auditor.api import InputError, Workspace
from auditor.documents.workspace import join
from auditor.findings.credentials import names_credential
from auditor_plugins.deployers.terraform import functions
from auditor_plugins.deployers.terraform.expressions import Evaluator, TooComplexError
from auditor_plugins.deployers.terraform.syntax import Block, parse_hcl
from auditor_plugins.deployers.terraform.templates import Names, template_file
from auditor_plugins.deployers.terraform.values import Value, as_glob

_MAX_STEPS = 1_000_000
_MAX_INSTANCES = 200


class Configuration:
    """What the modules below one root share. Relative paths start at the root's `folder`.

    `reached` are globs of the files that expressions name, and `faults` the HCL that is unread.
    """

    def __init__(self, folder: str, workspace: Workspace) -> None:
        self.folder, self.workspace = folder, workspace
        self.reached: set[str] = set()
        self.faults: list[InputError] = []
        self.steps = 0
        self._blocks: dict[str, list[Block]] = {}

    def files(self, folder: str) -> list[str]:
        """OpenTofu prefers `x.tofu` to `x.tf`. Overrides come last."""
        names = [n for n in self.workspace.names(folder) if n.endswith((".tf", ".tofu"))]
        names = [n for n in names if n[0] != "." and f"{n.removesuffix('.tf')}.tofu" not in names]
        return [join(folder, name) for name in sorted(names, key=_is_override)]

    def parse(self, path: str) -> Block | None:
        try:
            return parse_hcl(self.workspace.read(path))
        except InputError as error:
            self.faults.append(error)
            return None

    def blocks(self, folder: str) -> list[Block]:
        if folder not in self._blocks:
            found = self._blocks[folder] = []
            for path in self.files(folder):
                for block in file.blocks if (file := self.parse(path)) else ():
                    same = (b for b in found if (b.type, b.labels) == (block.type, block.labels))
                    if _is_override(path) and block.labels and (first := next(same, None)):
                        first.attributes.update(block.attributes)
                        replaced = {inner.type for inner in block.blocks}
                        kept = [inner for inner in first.blocks if inner.type not in replaced]
                        first.blocks[:] = [*kept, *block.blocks]
                    else:
                        found.append(block)
        return self._blocks[folder]


def _is_override(path: str) -> bool:
    return bool(re.search(r"(^|[/_])override\.\w+$", path))


class Module:
    """With `hides_arguments`, a variable may be given another value than its default."""

    def __init__(
        self,
        configuration: Configuration,
        folder: str,
        arguments: Mapping[str, Value],
        *,
        hides_arguments: bool = False,
    ) -> None:
        self.configuration, self.folder = configuration, folder
        self.blocks = configuration.blocks(folder)
        self.evaluate = Evaluator(self)
        self._arguments, self._hides_arguments = arguments, hides_arguments
        self._known: dict[tuple[str, str], Value] = {}

    def all(self, kind: str, *labels: str) -> list[Block]:
        wanted = list(labels)
        return [b for b in self.blocks if b.type == kind and b.labels[: len(wanted)] == wanted]

    def attribute(self, block: Block, name: str, names: Names) -> Value:
        """Null if it is not written."""
        written = block.attributes.get(name)
        return self.evaluate(written, names) if written else Value(None, block.head.locate)

    def instances(self, block: Block) -> Iterator[tuple[str, Names]]:
        """The key and the names of each. One stands for all of them if they are not known."""
        count, each = (self.attribute(block, key, {}) for key in ("count", "for_each"))
        if count.text.isdecimal() and len(count.text) < 4 and int(count.text) <= _MAX_INSTANCES:
            for index in range(int(count.text)):
                yield str(index), {"count": count.new({"index": count.new(index)})}
        elif (entries := each.entries()) is not None and len(entries) <= _MAX_INSTANCES:
            for key, value in entries:
                name = value if isinstance(each.data, list) else key
                yield name.text, {"each": each.new({"key": name, "value": value})}
        else:
            yield "", {}

    def nested(self, block: Block, kind: str, names: Names) -> Iterator[Value]:
        """The blocks of a kind as objects, also if they are `dynamic` or written as a list."""

        def content(inner: Block, own: Names) -> Value:
            values = {key: self.evaluate(each, own) for key, each in inner.attributes.items()}
            return Value(None, inner.head.locate).new(values)

        if (listed := self.attribute(block, kind, names)).data is not None:
            yield from listed.data if isinstance(listed.data, list) else [listed.unknown()]
        for inner in block.blocks:
            if inner.type == kind:
                yield content(inner, names)
            elif (inner.type, inner.labels) == ("dynamic", [kind]):
                each, iterator = (
                    self.attribute(inner, "for_each", names),
                    inner.attributes.get("iterator"),
                )
                if (entries := each.entries()) is None:
                    yield each.unknown()
                for key, value in entries or ():
                    own = {
                        iterator.text if iterator else kind: each.new({"key": key, "value": value})
                    }
                    yield from (content(body, {**names, **own}) for body in inner.all("content"))

    def spend(self) -> None:
        self.configuration.steps += 1
        if self.configuration.steps > _MAX_STEPS:
            raise TooComplexError

    def look_up(self, first: str, second: str, at: Value) -> Value:
        if first == "path":
            is_own = second == "module"
            return at.new(relpath(self.folder, self.configuration.folder) if is_own else ".")
        if (first, second) not in self._known:
            self._known[first, second] = at  # in case it refers to itself
            self._known[first, second] = self._definition(first, second, at)
        return self._known[first, second]

    def _definition(self, first: str, second: str, at: Value) -> Value:
        if first == "var":
            return next((self._variable(block, at) for block in self.all("variable", second)), at)
        if first == "local":
            holders = [block for block in self.all("locals") if second in block.attributes]
            return self.attribute(holders[-1], second, {}) if holders else at
        for block in self.all("resource", first, second):
            if first.startswith("kubernetes_") or first == "helm_release":
                made = {
                    key: self._identity(block, names, at) for key, names in self.instances(block)
                }
                if "" not in made:
                    return at.new(list(made.values()) if "count" in block.attributes else made)
                return at if block.attributes.keys() & {"count", "for_each"} else made[""]
        return at

    def _variable(self, block: Block, at: Value) -> Value:
        given = self._arguments.get(block.labels[0])
        if self.attribute(block, "sensitive", {}).truth:
            return at
        if given is None or (
            given.data is None and self.attribute(block, "nullable", {}).truth is False
        ):
            if self._hides_arguments or "default" not in block.attributes:
                return at
            given = self.attribute(block, "default", {})
        is_text = isinstance(given.data, str) and given.data != "" and given.truth is None
        if is_text and names_credential(block.labels[0]):
            return at
        kind = block.attributes["type"].text if "type" in block.attributes else ""
        if kind == "string" and isinstance(given.data, int | float):
            return given.new(given.text)
        if kind == "bool" and given.truth is not None:
            return given.new(given.truth)
        if kind == "number" and given.text.isdecimal():
            return given.new(int(given.text[:18]))
        # The type may give defaults to the attributes that a value leaves out.
        return replace(given, is_open=True) if "optional(" in kind else given

    def _identity(self, block: Block, names: Names, at: Value) -> Value:
        """Of another resource, only its name and namespace are known."""
        holder = next(block.all("metadata"), block)
        keys = holder.attributes.keys() & {"name", "namespace"}
        own = {key: self.attribute(holder, key, names) for key in keys}
        made = {"metadata": at.new([at.new(own)]), **own}
        if "_namespace" in block.labels[0] and "name" in own:
            made["id"] = own["name"]
        return replace(at.new(made), is_open=True)

    def call(self, function: str, arguments: list[Value], at: Value) -> Value:
        if function not in ("file", "templatefile", "fileset", "fileexists") or not arguments:
            return functions.call(function, arguments, at)
        workspace, written = self.configuration.workspace, arguments[0]
        path = join(self.configuration.folder, written.text)
        if isinstance(written.data, str):
            self.configuration.reached.add(as_glob(path))
        if not all(each.is_known for each in arguments) or path.startswith("/"):
            return at
        if function == "fileexists":
            return at.new(workspace.is_file(path))
        if function == "fileset":
            glob = arguments[-1].text
            found = [relpath(file, path) for file in workspace.walk(path)]
            fitting = [name for name in found if _fits(name, glob)]
            return at if "{" in glob else at.new([at.new(name) for name in sorted(fitting)])
        try:
            source = workspace.read(path)
            if function == "templatefile" and re.search(r"[$%]\{", source.text):
                given = arguments[-1].data
                return self.evaluate(
                    template_file(source), given if isinstance(given, dict) else {}
                )
        except InputError:
            return at
        return replace(Value(None, source.start).new(source.text), file=path)


def _fits(name: str, glob: str) -> bool:
    if "**" in glob:
        return fnmatchcase(name, glob.replace("**/", "*"))
    return fnmatchcase(name, glob) and name.count("/") == glob.count("/")
