import asyncio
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
def actionlint(tmp_path_factory):
    if found := shutil.which("actionlint"):
        return found
    from scripts.install_tools import install_packages

    folder = tmp_path_factory.mktemp("actionlint")
    try:
        asyncio.run(install_packages(["actionlint=1.7.12"], folder))
    except Exception as error:  # rattler's errors have no common base
        pytest.skip(f"actionlint is not on PATH, and conda-forge did not supply it: {error}")
    return folder / "bin" / "actionlint"
