"""Whatever the line reader accepts, it must read as libyaml does."""

import random
from pathlib import Path

import pytest

from auditor.documents.dialects import ANSIBLE, KUBECTL, KUSTOMIZE
from auditor.documents.yaml_events import consume
from auditor.documents.yaml_lines import NOT_PLAIN, read_plain
from auditor.documents.yaml_values import ValueBuilder

SAMPLES = Path(__file__).parent.parent / "samples"
KEYS = ["a:", "b:", "c:", "d.e/f:", "80:", "on:", "null:", "a :", "<<:", "'k':", "? a", ""]
WORDS = [
    *("x", "y", "1", "0755", "1.0", "1:30", "-1", ".5", "~", "é", "a b", "a:b", "a: b", "a#b", "-"),
    *("--x=y", "---", "...", '"q"', '"a, b"', '"a\\n"', "'s'", "'it''s'", '""', "[]", "[ ]", "{}"),
    *("[a, 1]", "[a,]", '["a,b"]', "['a', \"]\"]", "[a b]", "{a: 1}", "&x", "*x", "!t", "|", ">"),
    *("#", " # c", ":", ",", "]", "%", "@", "$(V)", "\t", "\r", "\x85", "\u2028", "\xa0", "\ufeff"),
]


def agrees(text, dialect):
    """Whether the line reader took the text. If so, it is compared."""
    data = read_plain(text, dialect)
    if data is not NOT_PLAIN:
        assert repr(data) == repr(consume(text, ValueBuilder(dialect))), text
    return data is not NOT_PLAIN


def random_document(rng):
    lines, indent = [], 0
    for _ in range(rng.randint(1, 6)):
        dash = rng.choice(["", "", "", "", "- ", "- ", "-  ", "-"]) if lines else ""
        key = rng.choice(KEYS[:4] if rng.random() < 0.8 else KEYS)
        words = rng.choices(WORDS, k=rng.choice([0, 0, 0, 1, 1, 2]))
        value = rng.choice(["", " "]).join(words)
        lines.append(f"{' ' * indent}{dash}{key}{rng.choice([' ', ' ', '  ', ''])}{value}")
        indent = max(0, indent + rng.choice([0, 0, -2, 2, 1] if words else [0, 2, 2, 4, -2]))
    return "\n".join(lines) + rng.choice(["", "\n"])


def test_a_manifest():
    text = (
        "---\nspec:  # c\n  ports:\n  - port: 80\n    on: [a, 'b']\n\n  - x:1\n  type:\nkind: {}\n"
    )
    assert read_plain(text, KUBECTL) == {
        "spec": {"ports": [{"port": 80, "true": ["a", "b"]}, "x:1"], "type": None},
        "kind": {},
    }


@pytest.mark.parametrize(
    "text",
    ["a: b\n  c", "a: |\n  b", "a: 1\na: 2", "a: &x 1", "- a", "a:\n    b: 1\n  c: 2", "a:\tb"],
)
def test_the_rest_is_left_to_libyaml(text):
    assert read_plain(text, KUBECTL) is NOT_PLAIN


def test_equal_lines_share_no_collection():
    one, other = (read_plain("a: [b]", KUBECTL)["a"] for _ in range(2))
    assert one is not other


def test_the_samples():
    texts = [text for path in SAMPLES.rglob("*.yaml") for text in path.read_text().split("\n---\n")]
    assert sum(agrees(text, KUBECTL) for text in texts) > 100


@pytest.mark.parametrize("dialect", [KUBECTL, KUSTOMIZE, ANSIBLE])
def test_random_documents(dialect):
    rng = random.Random(1)
    assert sum(agrees(random_document(rng), dialect) for _ in range(10_000)) > 1000
