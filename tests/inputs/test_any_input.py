import copy
import json
import random
from pathlib import Path

import pytest
import yaml

from tests.objects import TYPO, text

SAMPLES = Path(__file__).parent.parent / "samples"
ODD_VALUES = (
    None,
    True,
    0,
    -1,
    1.5,
    "",
    "x",
    "${X}",
    [],
    [None],
    [[]],
    {},
    {"a": None},
    [{"a": 1}],
)


def mutated(document, rng):
    """A copy with one value replaced by one of any type."""
    document = copy.deepcopy(document)
    slots, pending = [], [document]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            slots.append((holder, key))
            if isinstance(holder[key], dict | list):
                pending.append(holder[key])
    holder, key = rng.choice(slots)
    holder[key] = copy.deepcopy(rng.choice(ODD_VALUES))
    return document


@pytest.mark.parametrize("seed", range(25))
def test_wrong_types_crash_nothing(audit, seed):
    rng = random.Random(seed)
    files = [p for p in sorted(SAMPLES.glob("*/broken/*.yaml")) if "unreadable" not in str(p)]
    documents = [document for path in files for document in yaml.safe_load_all(path.read_text())]
    run = audit({"all.yaml": text(*(mutated(mutated(item, rng), rng) for item in documents))})
    assert (run.code, run.report["failures"]) == (1, [])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", TYPO.replace("\n", "\r\n").encode()),
        ("a.yaml", TYPO.encode("utf-8-sig")),
        ("a.yaml", TYPO.replace("\n", "\r\n").encode("utf-16")),
        ("a.yaml", TYPO.encode() + "# café\n---\n---\n".encode("cp1252")),
        ("my apps/Café.YML", TYPO.encode()),
    ],
)
def test_files_as_people_save_them(audit, name, content):
    line = TYPO.split("\n").index("    app: wbe") + 1
    assert audit({name: content}).summary == [f"error service-selects-no-pods {name}:{line}"]


def test_a_forgotten_separator_is_a_finding(audit):
    run = audit({"a.yaml": TYPO.replace("---\n", "")})
    assert (run.verdicts, run.blamed) == (["error unreadable-input"], ["apiVersion: v1"])


def test_a_bare_array_of_objects(audit):
    run = audit({"a.json": json.dumps(list(yaml.safe_load_all(TYPO)), indent=1)})
    assert run.blamed == ['"app": "wbe"']
