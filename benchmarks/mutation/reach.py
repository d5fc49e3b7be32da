"""Which tests run which statements and branches.

Probes are compiled into the functions. Unlike a tracer they cost the rest of the product nothing,
and they tell apart the arms of a conditional, and the operands of `and` and `or`, on one line.
They also note where a condition decides, since no other test can notice that it is dropped.
"""

import ast
import builtins
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import Any

from auditor.model.cluster import grouped
from benchmarks.mutation.sources import Functions, Mutant, Span, compiled, paths, source

_PROBE, _CONDITION = "__reached__", "__decided__"
_BRANCHES = {
    ast.IfExp: ("body", "orelse"),
    ast.Lambda: ("body",),
    ast.GeneratorExp: ("elt",),
    ast.ListComp: ("elt",),
    ast.SetComp: ("elt",),
    ast.DictComp: ("key", "value"),
}


@dataclass(frozen=True)
class Site:
    """`names` are those that it reads on its first line, or anywhere if it is no block.

    A condition counts as reached only where it decides: false in `and`, and true in `or`.
    """

    path: str
    span: Span
    names: frozenset[str]
    is_condition: bool = False


def _holds(outer: Span, inner: Span) -> bool:
    return outer[:2] <= inner[:2] and inner[2:] <= outer[2:]


class Probes:
    """A set of sites is an integer, with one bit for each."""

    def __init__(self) -> None:
        self.sites: list[Site] = []
        self._hit: set[int] = set()
        self._probed = [compiled(path, self._probed_module(path)) for path in paths()]

    def install(self, functions: Functions) -> None:
        setattr(builtins, _PROBE, self._hit.add)
        setattr(builtins, _CONDITION, self._note_condition)
        for module in self._probed:
            functions.replace(module)

    def _note_condition(self, number: int, deciding: bool, is_result: bool, value: Any) -> Any:
        if (is_result and not isinstance(value, bool)) or bool(value) is deciding:
            self._hit.add(number)
        return value

    def take(self) -> int:
        hit = sum(1 << number for number in self._hit)
        self._hit.clear()
        return hit

    def site_of(self, mutant: Mutant) -> int:
        """The innermost site around a mutant. There is none if it runs on import."""
        if mutant.drops_condition and (conditions := self._conditions_in(mutant)):
            return conditions
        around = [
            (site.span[:2], -site.span[2], -site.span[3], 1 << number)
            for number, site in enumerate(self.sites)
            if site.path == mutant.path
            and not site.is_condition
            and _holds(site.span, mutant.felt_at)
        ]
        return max(around)[-1] if around else 0

    def _conditions_in(self, mutant: Mutant) -> int:
        return sum(
            1 << number
            for number, site in enumerate(self.sites)
            if site.path == mutant.path and site.is_condition and _holds(mutant.felt_at, site.span)
        )

    def in_file(self, path: str) -> int:
        return sum(1 << number for number, site in enumerate(self.sites) if site.path == path)

    def readers(self, mutant: Mutant) -> int:
        """The sites that name the constant in which a mutant lies, or one that is made of it."""
        names: set[str] = set()
        for statement in ast.parse(source(mutant.path)).body:
            if isinstance(statement, ast.Assign | ast.AnnAssign):
                used = [name for name in ast.walk(statement) if isinstance(name, ast.Name)]
                holds = statement.lineno <= mutant.felt_at[0] <= (statement.end_lineno or 0)
                if holds or any(name.id in names for name in used):
                    names |= {name.id for name in used if isinstance(name.ctx, ast.Store)}
        public = {name for name in names if not name.startswith("_")}
        return sum(
            1 << number
            for number, site in enumerate(self.sites)
            if site.names & (names if site.path == mutant.path else public)
        )

    def _probed_module(self, path: str) -> ast.Module:
        module = ast.parse(source(path))
        nodes = list(_run_on_call(module))
        tested = {id(each) for node in nodes for each in _tested_by(node)}
        for node in nodes:
            for field in ("body", "orelse", "finalbody"):
                if isinstance(block := getattr(node, field, None), list):
                    pairs = ((ast.Expr(self._probe(path, each)), each) for each in block)
                    setattr(node, field, list(chain.from_iterable(pairs)))
            for field in _BRANCHES.get(type(node), ()):
                setattr(node, field, self._probed_value(path, getattr(node, field)))
            if isinstance(node, ast.BoolOp):
                node.values = list(self._probed_operands(path, node, id(node) in tested))
            if isinstance(node, ast.comprehension):
                node.ifs = [self._probed_condition(path, each, False) for each in node.ifs]
        return ast.fix_missing_locations(module)

    def _probed_operands(self, path: str, node: ast.BoolOp, is_test: bool) -> Iterator[ast.expr]:
        for each in node.values:
            is_result = each is node.values[-1] and not is_test
            probed = self._probed_condition(path, each, isinstance(node.op, ast.Or), is_result)
            yield probed if each is node.values[0] else self._probed_value(path, probed)

    def _probed_condition(
        self, path: str, value: ast.expr, deciding: bool, is_result: bool = False
    ) -> ast.expr:
        self.sites.append(Site(path, _span(value), frozenset(), is_condition=True))
        given = map(ast.Constant, (len(self.sites) - 1, deciding, is_result))
        call = ast.Call(ast.Name(_CONDITION, ast.Load()), [*given, value], [])
        return ast.copy_location(call, value)

    def _probed_value(self, path: str, value: ast.expr) -> ast.expr:
        return ast.BoolOp(ast.Or(), [self._probe(path, value), value])

    def _probe(self, path: str, node: Any) -> ast.expr:
        is_block = isinstance(node, ast.stmt) and hasattr(node, "body")
        names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
        read = frozenset(name.id for name in names if not is_block or name.lineno == node.lineno)
        self.sites.append(Site(path, _span(node), read))
        return ast.Call(ast.Name(_PROBE, ast.Load()), [ast.Constant(len(self.sites) - 1)], [])


def _span(node: Any) -> Span:
    return node.lineno, node.col_offset, node.end_lineno, node.end_col_offset


def _tested_by(node: ast.AST) -> Iterator[ast.expr]:
    """The expressions of which a node asks only whether they are true."""
    match node:
        case ast.If(test=test) | ast.IfExp(test=test) | ast.UnaryOp(ast.Not(), test):
            pending = [test]
        case ast.comprehension(ifs=tests):
            pending = list(tests)
        case _:
            return
    for each in pending:
        yield each
        pending += each.values if isinstance(each, ast.BoolOp) else ()


def _run_on_call(node: ast.AST, in_function: bool = False) -> Iterator[Any]:
    if isinstance(node, ast.FunctionDef):
        yield node
        for statement in node.body:
            yield from _run_on_call(statement, True)
    elif not isinstance(node, ast.JoinedStr):  # Python 3.11 misplaces what is in an f-string.
        if in_function:
            yield node
        for child in ast.iter_child_nodes(node):
            yield from _run_on_call(child, in_function)


def likeliest_first(reached: Mapping[str, int], wanted: int, nearby: int) -> list[str]:
    """The tests that reach a wanted site, drawn in turn from two orders.

    One has a test for each way through `nearby`, the rarest first, and then the next. The other
    has whole files, first those with the most ways: other tests only pass through the module.
    """
    ways = {test: sites & nearby for test, sites in reached.items() if sites & wanted}
    by_way = grouped(ways, ways.__getitem__)
    rarest = sorted(by_way, key=lambda way: (len(by_way[way]), -way.bit_count()))
    varied = chain.from_iterable(zip_longest(*map(by_way.__getitem__, rarest)))
    by_file = grouped(ways, lambda test: test.partition("::")[0]).values()
    # The tests at the top, and the snapshots, take every sample through every module.
    own = sorted(by_file, key=lambda some: (_is_general(some[0]), -len({ways[t] for t in some})))
    turns = zip_longest(filter(None, varied), chain.from_iterable(own))
    return [test for test in dict.fromkeys(chain.from_iterable(turns)) if test]


def _is_general(test: str) -> bool:
    return test.startswith(("tests/test_", "tests/snapshots/", "tests/reported/"))
