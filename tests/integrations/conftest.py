import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.fixture
def git(write, monkeypatch):
    """Makes the working directory a repository."""
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)

    def run(*arguments):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"]
        done = subprocess.run(["git", *identity, *arguments], check=True, capture_output=True)
        return done.stdout.decode().strip()

    run("init", "--initial-branch=main")
    return run


@pytest.fixture
def installed(monkeypatch):
    """Puts this environment's commands on PATH, in place of a job's installation step."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


@pytest.fixture
def actionlint():
    return shutil.which("actionlint") or pytest.skip("actionlint is not on PATH")
