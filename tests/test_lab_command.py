import os
import subprocess
from pathlib import Path

import pytest

# As text, since another user may not be able to read the checkout.
COMMAND = ["bash", "-c", (Path(__file__).parent.parent / "scripts" / "lab").read_text()]
IS_ROOT = os.geteuid() == 0
NOBODY = 65534


def output_of(command, **options):
    done = subprocess.run(command, cwd="/", capture_output=True, text=True, **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="it skips for that reason first")
def test_it_skips_without_root():
    said = output_of(COMMAND, user=NOBODY if IS_ROOT else None)
    assert said == "Skipping the lab: it needs root, to make network namespaces.\n"


@pytest.mark.skipif(not IS_ROOT, reason="only root gets as far as making namespaces")
def test_it_skips_where_root_may_not_make_namespaces():
    said = output_of(["setpriv", "--bounding-set=-sys_admin", "--inh-caps=-sys_admin", *COMMAND])
    assert said.startswith("Skipping the lab: namespaces cannot be made here (unshare: ")
