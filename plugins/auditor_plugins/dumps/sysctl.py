"""The output of `sysctl -a`: what the kernel holds, whatever the files in `sysctl.d` ask for."""

import re
from collections.abc import Iterator

from auditor.api import Claim, Field, SourceFile, Strength, settings

_SETTINGS = (settings.IP_FORWARD, settings.IPV6_FORWARD, settings.BRIDGE_NETFILTER)


def read_claims(source: SourceFile, node: str) -> Iterator[Claim[bool]]:
    for setting in _SETTINGS:
        line = rf"^[ \t]*{re.escape(setting.name)} ?= ?([0-9]+)[ \t]*$"
        if setting.name in source.text and (match := re.search(line, source.text, re.MULTILINE)):
            value = bool(match[1].strip("0"))
            at = Field.at(source.span(*match.span(1)), setting.name, value)
            yield setting.claim(value, at, "sysctl", Strength.OBSERVED, node)
