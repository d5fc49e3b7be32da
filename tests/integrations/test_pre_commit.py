import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.builders import service, text, workload

ROOT = Path(__file__).parents[2]
SHIPPED = ("auditor", "rules", "plugins", "samples")
# pre-commit builds and installs the project. Its dependencies are lent, so no index is needed.
OFFLINE = {
    "PYTHONPATH": sysconfig.get_path("purelib"),
    "PIP_NO_INDEX": "1",
    "PIP_NO_DEPS": "1",
    "PIP_IGNORE_INSTALLED": "1",
    "PIP_COMPILE": "0",
    "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the wrong way round
    "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
}


def test_hook_sees_files_that_the_commit_leaves_alone(write, git, tmp_path_factory):
    hooks = tmp_path_factory.mktemp("hooks")
    for name in SHIPPED:
        shutil.copytree(ROOT / name, hooks / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", ".pre-commit-hooks.yaml"):
        shutil.copy(ROOT / name, hooks)
    for command in (["init"], ["add", "."], ["commit", "-m", "release"]):
        git("-C", hooks, *command)
    revision = git("-C", hooks, "rev-parse", "HEAD")
    entry = {"repo": str(hooks), "rev": revision, "hooks": [{"id": "cluster-auditor"}]}
    config = {"repos": [entry]}
    environment = os.environ | OFFLINE | {"PRE_COMMIT_HOME": str(tmp_path_factory.mktemp("home"))}

    def stage(files):
        write(files)
        git("add", ".")
        command = [sys.executable, "-m", "pre_commit", "run"]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    files = {"pods/web.yaml": text(workload()), "services/web.yaml": text(service())}
    healthy = stage({**files, ".pre-commit-config.yaml": text(config)})
    assert healthy.returncode == 0, healthy.stdout
    git("commit", "-m", "start")
    broken = stage({"pods/web.yaml": text(workload(labels={"app": "webs"}))})
    assert broken.returncode == 1
    assert "--> services/web.yaml:8" in broken.stdout
