"""Work grows no faster than the input. Calls are counted, since times are not steady."""

import cProfile
import tempfile
from collections import Counter
from pathlib import Path

import pytest

from auditor.report import BUILT_IN
from benchmarks.speed.inputs import common, crowds
from tests.git import git

STEP = 6
BY_PAIRS = {
    "clusters_that_share_apps",  # Each cluster has all of them, and is audited on its own.
    "examples_on_their_own",  # Each gathers the names of all the others.
    "numbered_typos_in_files",  # Below a hundred, all numbers are within two edits of each other.
}
SHAPES = sorted(crowds.SHAPES.keys() - BY_PAIRS)
CROWDED = ["backend_typos", "services_and_policies_for_all_pods", "egress_policies_for_all_pods"]


@pytest.fixture
def faster_than_input(cli, tmp_path, monkeypatch):
    """The functions that are called about once for each pair of applications, or more often."""

    def calls(shape, apps, arguments, before):
        folder = Path(tempfile.mkdtemp(dir=tmp_path))
        monkeypatch.chdir(common.write(crowds.SHAPES[before or shape](apps), folder))
        if before:
            git("init", "--quiet")
            git("add", ".")
            git("commit", "--quiet", "--message=before")
            common.write(crowds.SHAPES[shape](apps), folder)
        with cProfile.Profile(builtins=False) as profile:
            assert cli(*arguments).code < 2
        return Counter({entry.code: entry.callcount for entry in profile.getstats()})

    def run(shape, *arguments, before=""):
        calls(shape, 3 * STEP, arguments, before)  # It imports, and fills the caches.
        small, middle, large = (calls(shape, n * STEP, arguments, before) for n in (1, 2, 3))
        # One call for each pair would make this twice the square of the step.
        excess = {code: large[code] - 2 * middle[code] + small[code] for code in large}
        return {
            f"{Path(code.co_filename).name}: {code.co_qualname}": calls
            for code, calls in excess.items()
            if calls >= 1.5 * STEP**2
        }

    return run


@pytest.mark.parametrize("shape", SHAPES)
def test_check(faster_than_input, shape):
    assert faster_than_input(shape, "check") == {}


@pytest.mark.parametrize(
    ("shape", "work"),
    [("clusters_that_share_apps", "_value_invalid.py"), ("examples_on_their_own", "fields.py")],
)
def test_clusters_share_what_rests_on_one_object_or_unit(faster_than_input, shape, work):
    assert [name for name in faster_than_input(shape, "check") if work in name] == []


@pytest.mark.parametrize("form", BUILT_IN)
def test_formats(faster_than_input, form):
    assert faster_than_input("selector_typos_in_list", "check", "--format", form) == {}


def test_fix(faster_than_input):
    assert faster_than_input("selector_typos", "check", "--fix") == {}


@pytest.mark.parametrize("shape", CROWDED)
def test_map(faster_than_input, shape):
    assert faster_than_input(shape, "map") == {}


@pytest.mark.parametrize("shape", CROWDED)
def test_trace(faster_than_input, shape):
    assert faster_than_input(shape, "trace", f"shop/{crowds.names(1)[0]}") == {}


@pytest.mark.parametrize(
    "shape",
    [
        "backend_typos",
        "selector_typos",
        "policies_for_all_pods",
        "services_and_policies_for_all_pods",
    ],
)
def test_diff(faster_than_input, shape):
    assert faster_than_input(shape, "diff", "HEAD", before="healthy") == {}
