"""Whatever state the cache is in, the report is the same."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from auditor.external.cache import Cache
from auditor.external.programs import Program

SHOWCASE = Path(__file__).parents[2] / "samples" / "showcase"
ARGUMENTS = ["check", str(SHOWCASE), "--format", "json"]


@pytest.fixture
def cold(cli):
    """The report with an empty cache, which then holds a chart's renders and an overlay's build."""
    run = cli(*ARGUMENTS)
    assert len(run.findings) == 4
    assert len({entry.parent for entry in entries()}) == 2
    return run


def entries():
    """Whether a whole report is kept depends on how long its audit took."""
    return sorted(path for path in Cache().folder.glob("*/*") if path.parent.name != "reports")


def test_a_warm_cache_spares_the_programs(cli, cold, monkeypatch):
    started, run = [], Program.run

    def noted(program, arguments, *rest, **options):
        if arguments[0] != "version":
            started.append(Path(program.path).name)
        return run(program, arguments, *rest, **options)

    monkeypatch.setattr(Program, "run", noted)
    assert cli(*ARGUMENTS) == cold
    assert not {"helm", "kustomize"} & set(started)


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(path.read_bytes().replace(b"name", b"nome")),
        lambda path: (path.unlink(), path.mkdir()),
    ],
    ids=["emptied", "cut short", "altered", "a folder"],
)
def test_damaged_entries(cli, cold, damage):
    before = entries()
    for entry in before:
        damage(entry)
    assert cli(*ARGUMENTS) == cold
    assert entries() == before


def test_a_read_only_home(cli, cold, tmp_path, monkeypatch):
    # Modes do not hold back root, who may be running this.
    mkdir = os.mkdir

    def refusing(path, *arguments, **options):
        if Path(path).is_relative_to(tmp_path):
            raise OSError(errno.EROFS, "Read-only file system")
        mkdir(path, *arguments, **options)

    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setattr(os, "mkdir", refusing)
    assert cli(*ARGUMENTS) == cold
    assert list(tmp_path.iterdir()) == []


def test_a_user_without_a_home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("XDG_CACHE_HOME")
    monkeypatch.setattr(os.path, "expanduser", lambda path: path)
    Cache().put("renders", "key", b"value")
    assert Cache().get("renders", "key") is None
    assert list(tmp_path.iterdir()) == []


def test_concurrent_runs(cli, cold, tmp_path, monkeypatch):
    names = [entry.name for entry in entries()]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    command = [sys.executable, "-m", "auditor", *ARGUMENTS]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [run.communicate()[0] for run in runs] == [cold.stdout] * 3
    assert [entry.name for entry in entries()] == names
    assert cli(*ARGUMENTS) == cold
