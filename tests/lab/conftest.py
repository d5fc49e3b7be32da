import os
from collections import Counter

import pytest

from tests.lab.control_plane import GATEWAY, control_plane
from tests.lab.processes import shell
from tests.lab.site import running_site

_TALLY = Counter()


@pytest.fixture(scope="session")
def enclosure():
    """Whatever starts a program or touches the network depends on this."""
    if not os.environ.get("LAB_ENCLOSED"):
        pytest.skip("scripts/lab runs this, in namespaces of its own")
    if os.getpid() != 1 or shell("ip -oneline address"):
        pytest.exit("the lab runs only in the empty namespaces that scripts/lab makes", 2)
    shell(f"""
        ip link set lo up
        ip link add lan type bridge
        ip link set lan address 02:00:00:00:00:01 up
        ip address add {GATEWAY}/24 dev lan
    """)


@pytest.fixture(scope="module")
def api(enclosure, tmp_path_factory):
    """An API server with no controller behind it."""
    with control_plane(tmp_path_factory.mktemp("plane"), controllers=False) as client:
        yield client


@pytest.fixture(scope="module", params=["iptables", "nftables"])
def site(request, enclosure, tmp_path_factory):
    with running_site(request.param, tmp_path_factory.mktemp("site")) as running:
        yield running


@pytest.fixture
def alarms(cli):
    """The errors and warnings of `check` on a folder."""

    def check(folder):
        run = cli("check", "--format", "json", folder)
        assert run.report["failures"] == []
        return [found for found in run.findings if found["level"] != "note"]

    return check


@pytest.fixture
def tally():
    """Counts of what was compared, printed after the run."""
    return _TALLY


def pytest_terminal_summary(terminalreporter):
    for what, count in sorted(_TALLY.items()):
        terminalreporter.write_line(f"{count:7} {what}")
