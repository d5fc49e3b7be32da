import pytest

FAMILIES = ("--select", "node-dump,forward")


@pytest.fixture
def judge(audit):
    return lambda files: audit(files, *FAMILIES)
