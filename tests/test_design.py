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
    r"|nginx|contour|ovn|linkerd|envoy|kong|haproxy|multus|knative|tailscale|openshift|k3s|rke2"
    r"|\b(aws|ufw|firewalld|flux-system)\b"
    # An API group or a key that is not Kubernetes' own.
    r"|^[a-z.-]*(?<!kubernetes)(?<!k8s)\.(io|com|dev|sh)(/|$)"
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


def _vendors_names(tree):
    """Text with spaces is a message, unless something is compared with it."""
    for parent in ast.walk(tree):
        for node in ast.iter_child_nodes(parent):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                is_name = " " not in node.value or isinstance(parent, ast.Compare | ast.MatchValue)
                if is_name and VENDORS.search(node.value):
                    yield node


def _is_table(statement):
    tables = ast.Tuple | ast.Set | ast.Dict | ast.Call
    return isinstance(statement, ast.Assign | ast.AnnAssign) and isinstance(statement.value, tables)


def test_only_tables_hold_a_vendors_name():
    """The core has its tables in modules of their own. A rule may have one at its top."""
    tables = "auditor/model/conventions.py", "auditor/sources/remote.py"
    # Commands take MetalLB's version as a flag, and reports show it.
    flags = "auditor/cli/", "auditor/engine/project/", "auditor/model/settings.py"
    rules = Registry().rules
    found = [
        f"{path}:{name.lineno}"
        for path, text in sources("auditor", "rules").items()
        if not path.startswith((*tables, *flags))
        for statement in ast.parse(text).body
        if not (path.startswith("rules/") and _is_table(statement))
        for name in _vendors_names(statement)
        if name.value not in rules
    ]
    assert found == []


@pytest.mark.parametrize("word", ["slip", "rival", "mend", "door", "stray", "mixup", "namesake"])
def test_the_fields_own_words_are_used(word):
    pattern = rf"(?<![A-Za-z-])a?{word}|(?<![A-Z]){word.title()}|\b{word.upper()}"
    assert lines_with(rf"({pattern})(?! byte)", word=word) == []
