"""Globs in the audited files."""

import pytest

from auditor.documents.workspace import Workspace


@pytest.mark.parametrize(
    ("pattern", "hidden", "found"),
    [
        ("*/app.yaml", True, [".old/app.yaml", "prod/app.yaml"]),
        ("*/app.yaml", False, ["prod/app.yaml"]),
        (".*/app.yaml", False, [".old/app.yaml"]),
        ("pro?", True, ["prod"]),
        ("*.yaml", True, []),
        ("prod/none.yaml", True, []),
    ],
)
def test_a_wildcard_stays_within_one_step(write, tmp_path, pattern, hidden, found):
    write({"prod/app.yaml": "", ".old/app.yaml": ""})
    assert Workspace(tmp_path).glob(pattern, hidden=hidden) == found


def test_links_in_a_circle_do_not_multiply_without_end(tmp_path):
    for name in "abcd":
        (tmp_path / name).symlink_to(".")
    assert 0 < len(Workspace(tmp_path).glob("/".join("*" * 30))) <= 2000
