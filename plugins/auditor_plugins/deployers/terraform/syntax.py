"""HCL files as blocks and attributes. Expressions stay nodes of tree-sitter's tree."""

from collections.abc import Iterator

import tree_sitter_hcl
from msgspec import Struct
from tree_sitter import Language, Node, Parser

from auditor.api import InputError, Location, SourceFile

_LANGUAGE = Language(tree_sitter_hcl.language())


class File:
    """`source` as the parser sees it, between a `prefix` and a `suffix`. Raises `InputError`."""

    def __init__(self, source: SourceFile, prefix: str = "", suffix: str = "\n") -> None:
        self.source, self._shift = source, len(prefix)
        self._bytes = (prefix + source.text + suffix).encode(errors="replace")
        self.root = node = Parser(_LANGUAGE).parse(self._bytes).root_node
        if node.has_error:
            while broken := [child for child in node.children if child.has_error]:
                node = broken[0]
            raise InputError("its HCL does not parse", self.locate(node.start_byte, node.end_byte))

    def text(self, start: int, end: int) -> str:
        return self._bytes[start:end].decode(errors="replace")

    def locate(self, start: int, end: int) -> Location:
        """Never exact, since an automatic fix would write YAML."""
        first = min(max(0, len(self.text(0, start)) - self._shift), len(self.source.text))
        return self.source.span(first, first + len(self.text(start, end))).inexact()


class Expression(Struct, frozen=True):
    file: File
    node: Node

    @property
    def type(self) -> str:
        return self.node.type

    @property
    def text(self) -> str:
        return self.file.text(self.node.start_byte, self.node.end_byte)

    @property
    def children(self) -> list["Expression"]:
        return [
            Expression(self.file, node) for node in self.node.children if node.type != "comment"
        ]

    def all(self, *types: str) -> list["Expression"]:
        return [child for child in self.children if child.type in types]

    def locate(self) -> Location:
        return self.file.locate(self.node.start_byte, self.node.end_byte)


class Block(Struct, frozen=True):
    type: str
    labels: list[str]
    head: Expression
    attributes: dict[str, Expression]
    blocks: list["Block"]

    @property
    def address(self) -> str:
        return ".".join(self.labels)

    def all(self, kind: str) -> Iterator["Block"]:
        return (block for block in self.blocks if block.type == kind)


def parse_hcl(source: SourceFile) -> Block:
    """Raises `InputError`."""
    file = File(source)
    return _block(Expression(file, file.root))


def _block(whole: Expression) -> Block:
    kind, *labels = [w.text.strip('"') for w in whole.all("identifier", "string_lit")] or [""]
    entries = [entry for body in whole.all("body") for entry in body.children]
    pairs = (entry.children for entry in entries if entry.type == "attribute")
    blocks = [_block(entry) for entry in entries if entry.type == "block"]
    return Block(kind, labels, whole, {pair[0].text: pair[-1] for pair in pairs}, blocks)
