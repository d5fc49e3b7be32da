"""Runs programs, and waits for conditions."""

import os
import subprocess
import time
from contextlib import contextmanager

# Only a fault makes anything wait this long.
TIMEOUT = 300


def environment(**more):
    """Without the user's proxies, kubeconfig and Ansible settings."""
    return {"PATH": os.environ["PATH"], "HOME": "/run", "LANG": "C.UTF-8", **more}


def _within(namespace, command):
    return [*(("ip", "netns", "exec", namespace) if namespace else ()), *map(str, command)]


def run(*command, namespace=None, **variables):
    done = subprocess.run(
        _within(namespace, command),
        env=environment(**variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done.stdout


def shell(script, namespace=None):
    return run("sh", "-ec", script, namespace=namespace)


class Daemon:
    def __init__(self, log, *command, namespace=None):
        self._log, self._command = log, _within(namespace, command)
        self.start()

    def start(self):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                self._command, env=environment(), stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def stop(self):
        self.process.kill()
        self.process.wait()

    def require_alive(self):
        ended = self.process.poll() is not None
        assert not ended, f"{self._log.stem} ended:\n{self._log.read_text()[-3000:]}"


@contextmanager
def daemon(log, *command, namespace=None):
    started = Daemon(log, *command, namespace=namespace)
    try:
        yield started
    finally:
        started.stop()


def wait_for(what, condition, daemons=()):
    """The condition's first true value. It gives up at once if one of the daemons ends."""
    deadline, pause = time.monotonic() + TIMEOUT, 0.05
    while not (value := condition()):
        for needed in daemons:
            needed.require_alive()
        assert time.monotonic() < deadline, f"waited {TIMEOUT} s for {what}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)
    return value
