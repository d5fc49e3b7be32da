import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_the_wheel_audits_and_explains_outside_the_checkout(tmp_path):
    # Built from the sdist, so that this too is known to be whole.
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    search = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])

    def run(*arguments):
        # -S keeps the editable install's path file from being read.
        command = [sys.executable, "-S", "-m", "auditor", *arguments]
        environment = os.environ | {"PYTHONPATH": search}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    audit = run("check", ROOT / "samples" / "showcase")
    assert (audit.returncode, audit.stderr) == (1, "")
    assert "Found 3 errors, 1 warning" in audit.stdout
    assert "+      targetPort: http" in run("explain", "target-port-missing").stdout
