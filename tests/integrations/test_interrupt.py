"""Ctrl-C, sent to a real process at a moment that the test controls."""

import os
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import pytest

from tests.objects import HEALTHY

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
MODULE, FUNCTION = PROJECT["scripts"]["cluster-auditor"].split(":")
SCRIPT = f"from {MODULE} import {FUNCTION}; {FUNCTION}()"
INTERRUPT_AN_IMPORT = """
import signal, sys
def interrupt(event, details):
    if event == "import" and details[0] == "pluggy":
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(interrupt)
"""
# A shell starts background jobs with SIGINT ignored, and that is inherited.
AS_ON_A_TERMINAL = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
SLOW_HELM = """#!/bin/sh
[ "$1" = template ] && echo $$ >>"${0%/*}/started" && exec sleep 100
PATH=${PATH#*:} exec helm "$@"
"""


def command(script):
    return [sys.executable, "-c", AS_ON_A_TERMINAL + script, "check"]


def test_during_start_up(write):
    write({"web.yaml": HEALTHY})
    done = subprocess.run(command(INTERRUPT_AN_IMPORT + SCRIPT), capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


@pytest.mark.parametrize("charts", ["a", "ab"], ids=["in the main thread", "in several threads"])
def test_during_a_render(write, tmp_path_factory, charts):
    for name in charts:
        chart = f"apiVersion: v2\nname: {name}\nversion: 1.0.0\n"
        write({f"{name}/Chart.yaml": chart, f"{name}/templates/a.yaml": HEALTHY})
    temp, tools = tmp_path_factory.mktemp("temp"), tmp_path_factory.mktemp("tools")
    started = tools / "started"
    started.touch()
    (tools / "helm").write_text(SLOW_HELM)
    (tools / "helm").chmod(0o755)
    environment = os.environ | {"TMPDIR": str(temp), "PATH": f"{tools}:{os.environ['PATH']}"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command(SCRIPT), env=environment, **pipes) as process:
        while len(started.read_text().split()) < len(charts):
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        # Left alone, the renders would run until their limit of a minute.
        output, _ = process.communicate(timeout=45)
    assert (process.returncode, output, list(temp.iterdir())) == (130, b"", [])
    for helm in started.read_text().split():
        with pytest.raises(ProcessLookupError):
            os.kill(int(helm), 0)
