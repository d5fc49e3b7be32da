import json
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.builders import service, text, workload

HERE = Path(__file__).parent
PAGE = HERE.parent.parent / "docs" / "editors.md"


def test_the_documented_lines_work_in_neovim(write, tmp_path):
    if shutil.which("nvim") is None:
        pytest.skip("nvim is not on PATH; conda-forge has it")
    if subprocess.run(["nvim", "--clean", "-es", "+if !has('nvim-0.11') | cq | endif"]).returncode:
        pytest.skip("the set-up lines need Neovim 0.11")
    write(
        {
            "init.lua": re.search(r"```lua\n(.*?)```", PAGE.read_text(), re.DOTALL)[1],
            "cluster-auditor.toml": "",
            "pods.yaml": text(workload()),
            "service.yaml": text(service()),
        }
    )
    environment = os.environ | {
        "PATH": f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}",
        **{f"XDG_{name}_HOME": str(tmp_path / ".home") for name in ("CONFIG", "DATA", "STATE")},
    }
    command = ["nvim", "--headless", "-n", "-u", "init.lua", "-S", HERE / "neovim_session.lua"]
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, check=True, timeout=600)
    seen = json.loads((tmp_path / "seen.json").read_text())
    hover = seen.pop("hover", "")
    assert seen == {
        "file": "service.yaml",
        "code": "target-port-missing",
        "fixed": "targetPort: htpt",
        "definition": "- name: htpt",
        "reference": "targetPort: htpt",
        "completion": "htpt",
    }
    assert "error[target-port-missing]" in hover
