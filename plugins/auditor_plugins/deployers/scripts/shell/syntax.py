"""The statements of shell text, from tree-sitter's parse of it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache

import tree_sitter_bash
from msgspec import Struct
from tree_sitter import Language, Node, Parser

_MAX_DEPTH = 60
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_SIMPLE = ("command", "declaration_command", "unset_command", "variable_assignments")
_CHAINS = ("list", "pipeline", "redirected_statement")


class Token(Struct, frozen=True):
    """A word as it is written. Lines count from 0."""

    text: str
    line: int


@dataclass
class Stage:
    """One command of a pipeline: `words`, or else a `compound` one."""

    words: list[Token] = field(default_factory=list)
    compound: "Compound | None" = None
    redirects: list[tuple[str, Token]] = field(default_factory=list)


@dataclass
class Pipeline:
    """`after` is the `&&` or `||` that leads to it."""

    stages: list[Stage]
    after: str = ""

    @cached_property
    def text(self) -> str:
        return " ".join(token.text for stage in self.stages for token in stage.words)


Block = list[Pipeline]


@dataclass
class Arm:
    """A branch: taken if its `condition` holds or a pattern matches, or if it has neither."""

    body: Block
    condition: Block = field(default_factory=list)
    patterns: list[str] = field(default_factory=list)


@dataclass
class Compound:
    """`kind` is the grammar's name. `name` is a function's or a loop variable's.

    `words` are what a loop goes over, or the subject of a `case`.
    """

    kind: str
    arms: list[Arm]
    name: str = ""
    words: list[Token] = field(default_factory=list)


@cache
def _language() -> Language:
    return Language(tree_sitter_bash.language())


@lru_cache(maxsize=2**11)
def parse_shell(text: str) -> Block:
    data = f"{text}\n".encode(errors="replace")
    return _Reader(data).block(Parser(_language()).parse(data).root_node.children, 0)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data = data

    def block(self, nodes: Sequence[Node], depth: int) -> Block:
        block: Block = []
        for node in nodes:
            if node.is_named and node.type != "comment":
                block.append(Pipeline([]))
                self._chain(node, block, depth + 1)
        return [pipeline for pipeline in block if pipeline.stages]

    def _chain(self, start: Node, block: Block, depth: int) -> None:
        """The grammar hangs a redirect on the whole chain before it, so this goes by the order."""
        pending = [start]
        while pending:
            node, stages = pending.pop(), block[-1].stages
            if node.type in _CHAINS:
                pending += reversed(node.children)
            elif node.type in ("&&", "||"):
                block.append(Pipeline([], node.type))
            elif node.type in _REDIRECTS:
                stages += [] if stages else [Stage()]
                pending += reversed(self._redirect(node, stages[-1]))
            elif node.is_named and node.type != "comment":
                stages.append(self._stage(node, depth))

    def _stage(self, node: Node, depth: int) -> Stage:
        if node.type == "variable_assignment":
            return Stage(self._tokens([node]))
        if node.type == "test_command":
            words = re.findall(r"""(?:"[^"]*"|'[^']*'|\S)+""", self._text(node))
            return Stage([Token(word, node.start_point[0]) for word in words])
        if node.type not in _SIMPLE:
            is_deep = depth > _MAX_DEPTH
            return Stage(compound=self._compound(node, depth) if not is_deep else _unread(node))
        stage = Stage(self._tokens([c for c in node.children if c.type not in _REDIRECTS]))
        for child in node.children:
            if child.type in _REDIRECTS:
                self._redirect(child, stage)
        return stage

    def _redirect(self, node: Node, stage: Stage) -> list[Node]:
        """Gives the rest of the line, which the grammar puts inside a here-document."""
        # The grammar drops the dash of `-f - <<EOF`.
        dash = self._data[max(0, node.start_byte - 8) : node.start_byte].split()[-1:] == [b"-"]
        if dash and stage.words and stage.words[-1].text != "-" and not stage.redirects:
            stage.words.append(Token("-", node.start_point[0]))
        children = [child for child in node.children if child.type != "file_descriptor"]
        descriptor = self._text(node.child_by_field_name("descriptor"))
        if node.type != "heredoc_redirect":
            targets = self._tokens(children[1:])
            if targets and descriptor in ("", "0", "1"):
                stage.redirects.append((children[0].type, targets[0]))
            stage.words += targets[1:]
            return []
        parts = {child.type: child for child in children}
        if (body := parts.get("heredoc_body")) and (end := parts.get("heredoc_end")):
            start = self._data.rfind(b"\n", 0, body.start_byte) + 1
            text = self._data[start : end.start_byte].decode(errors="replace")
            text = re.sub(r"(?m)^\t+", "", text) if "<<-" in parts else text
            is_quoted = re.search(r"""["'\\]""", self._text(parts.get("heredoc_start")))
            stage.redirects.append(("<<'" if is_quoted else "<<", Token(text, body.start_point[0])))
        arguments = node.children_by_field_name("argument")
        stage.words += self._tokens(arguments)
        own = ("heredoc_start", "heredoc_body", "heredoc_end")
        return [child for child in children[1:] if child.type not in own and child not in arguments]

    def _compound(self, node: Node, depth: int) -> Compound:
        named = node.child_by_field_name("name") or node.child_by_field_name("variable")
        words = self._tokens(node.children_by_field_name("value"))
        if node.type == "if_statement":
            arms = list(self._branches(node, depth))
        elif node.type == "case_statement":
            arms = [self._case(item, depth) for item in node.children if item.type == "case_item"]
        elif body := node.child_by_field_name("body"):
            condition = self.block(node.children_by_field_name("condition"), depth)
            arms = [Arm(self.block([body], depth), condition)]
        elif node.type == "ERROR":
            statements = [c for c in node.children if c.type.endswith(_STATEMENT_ENDINGS)]
            arms, words = [Arm(self.block(statements, depth))], self._unparsed(node, statements)
        else:
            arms = [Arm(self.block(node.children, depth))]
        return Compound(node.type, arms, self._text(named), words)

    def _unparsed(self, node: Node, statements: Sequence[Node]) -> list[Token]:
        return self._tokens(
            [c for c in node.children if c not in statements and c.type != "comment"]
        )

    def _branches(self, node: Node, depth: int) -> Iterator[Arm]:
        clauses = [child for child in node.children if child.type.endswith("_clause")]
        for clause in (node, *clauses):
            own = [child for child in clause.children if child not in clauses]
            then = next((index for index, child in enumerate(own) if child.type == "then"), 0)
            yield Arm(self.block(own[then:], depth), self.block(own[:then], depth))

    def _case(self, item: Node, depth: int) -> Arm:
        patterns = item.children_by_field_name("value")
        body = self.block([child for child in item.children if child not in patterns], depth)
        return Arm(body, patterns=[self._text(pattern).strip("\"'") for pattern in patterns])

    def _tokens(self, nodes: Sequence[Node]) -> list[Token]:
        """The grammar splits some words, such as `a[0]=$B-c`."""
        tokens: list[Token] = []
        end = -1
        for node in nodes:
            if node.start_byte == end:
                tokens[-1] = Token(tokens[-1].text + self._text(node), tokens[-1].line)
            elif node.type != "comment":
                tokens.append(Token(self._text(node), node.start_point[0]))
            end = node.end_byte if tokens else -1
        return tokens

    def _text(self, node: Node | None) -> str:
        return self._data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""


_STATEMENT_ENDINGS = (*_CHAINS, "command", "_statement", "_definition", "_assignment", "subshell")


def _unread(node: Node) -> Compound:
    text = (node.text or b"").decode(errors="replace")
    return Compound("ERROR", [], words=[Token(text, node.start_point[0])])
