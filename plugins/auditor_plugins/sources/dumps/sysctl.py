"""The output of `sysctl -a`: what the kernel holds, whatever the files in `sysctl.d` ask for."""

import re
from collections.abc import Iterator

from auditor.api import Claim, Field, SourceFile, Strength, settings
from auditor.model.cluster import grouped
from auditor.sources.sysctls import SYSCTLS, is_on

_NO_MODULE = r"cannot stat (/proc/sys/net/bridge\S*): No such file"


def read_claims(source: SourceFile, node: str) -> Iterator[Claim[bool]]:
    if not re.search(r"net[./](?:ipv|bridge)", source.text):
        return
    for setting, keys in grouped(SYSCTLS, SYSCTLS.__getitem__).items():
        line = rf"^[ \t]*(?:{'|'.join(map(re.escape, keys))}) ?= ?([0-9]+)[ \t]*$"
        if match := re.search(line, source.text, re.MULTILINE):
            value = is_on(setting, match[1])
            at = Field.at(source.span(*match.span(1)), setting.name, value)
            yield setting.claim(value, at, "sysctl", Strength.OBSERVED, node)
    if match := re.search(_NO_MODULE, source.text):
        at = Field.at(source.span(*match.span(1)), settings.BRIDGE_MODULE.name, False)
        yield settings.BRIDGE_MODULE.claim(False, at, "sysctl", Strength.OBSERVED, node)
