"""Searches the source for decisions that have left their one home."""

import ast
import re
from functools import cache
from pathlib import Path

import pytest

from auditor.engine.registry import Registry

ROOT = Path(__file__).parents[1]
EVERYWHERE = ("auditor", "rules", "plugins")
VENDORS = re.compile(
    r"(?i)metallb|cilium|kube-vip|calico|flannel|canal|weave|antrea|kube-router|traefik|istio"
    r"|ingress-nginx|contour|kube-ovn|ovn"
)


@cache
def sources(*folders):
    paths = sorted(path for folder in folders for path in (ROOT / folder).rglob("*.py"))
    return {path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def lines_with(pattern, folders=EVERYWHERE, *, but=(), word=""):
    """A `word` that every match has in lower case makes the search quick."""
    return [
        f"{path}:{number}"
        for path, text in sources(*folders).items()
        if word in text.lower()
        if not re.search("|".join(but) or "^$", path) and re.search(pattern, text)
        for number, line in enumerate(text.split("\n"), 1)
        if re.search(pattern, line)
    ]


def test_only_grading_lookup_and_relation_read_complete():
    homes = "engine/results/grading.py", "model/lookup/", "model/relation.py", "model/cluster.py"
    assert lines_with(r"\b(cluster|old|new)\.complete\b", but=homes) == []


def test_only_the_engine_words_an_assumption():
    assert lines_with(r"\bassumption=", but=["auditor/engine/", "auditor/findings/"]) == []


def test_only_version_tables_name_a_release():
    tables = "model/versions/", r"/versions\.py$"
    assert lines_with(r"\.(since|before)\(\"\d|Version\(\d", but=tables) == []


def test_only_invocation_reads_a_containers_flags_and_variables():
    pattern = r"\[\"(env|envFrom)\"\]|container\.(flag|env|words)\b"
    # The model of a chart writes containers, from values that have the same keys.
    # A machine's configuration has them too.
    others = ["sources/known_charts/", "distributions/talos"]
    assert lines_with(pattern, but=["model/invocation.py", *others]) == []


def test_the_core_names_no_rule():
    # The engine itself finds what these two report.
    own = {"unreadable-input", "unused-ignore"}
    ids = "|".join(sorted(Registry().rules.keys() - own))
    assert lines_with(rf"\"({ids})\"", ["auditor"]) == []


def _compared_texts(tree, constants):
    """The text that is compared with something, matched against, or used as a key."""
    for node in ast.walk(tree):
        match node:
            case ast.Compare():
                parts = [node.left, *node.comparators]
            case ast.Dict():
                parts = node.keys
            case ast.MatchValue():
                parts = [node.value]
            case ast.Call(func=ast.Attribute(attr="startswith" | "endswith" | "running")):
                parts = node.args
            case _:
                continue
        for part in (inner for each in filter(None, parts) for inner in ast.walk(each)):
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                yield node.lineno, part.value
            elif isinstance(part, ast.Name) and part.id in constants:
                yield node.lineno, constants[part.id]


def test_the_core_compares_no_vendors_name():
    trees = {path: ast.parse(text) for path, text in sources("auditor").items()}
    constants = {
        target.id: ast.unparse(node.value)
        for tree in trees.values()
        for node in tree.body
        if isinstance(node, ast.Assign) and not isinstance(node.value, ast.Call)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    # Commands take MetalLB's version as a flag, and reports show it.
    flags = "auditor/cli/", "auditor/engine/project/", "auditor/engine/comparing/upgrade.py"
    found = {
        f"{path}:{line}"
        for path, tree in trees.items()
        if not path.startswith(flags)
        for line, text in _compared_texts(tree, constants)
        if VENDORS.search(text)
    }
    assert sorted(found) == []


@pytest.mark.parametrize("word", ["slip", "rival", "mend", "door", "stray", "mixup", "namesake"])
def test_the_fields_own_words_are_used(word):
    pattern = rf"(?<![A-Za-z-])a?{word}|(?<![A-Z]){word.title()}|\b{word.upper()}"
    assert lines_with(rf"({pattern})(?! byte)", word=word) == []
