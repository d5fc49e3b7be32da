"""The hosts that a script waits for, and those to which an nginx configuration passes requests."""

import re
from collections.abc import Iterable, Iterator

_HOST = r"""["']?(?P<host>[a-z][a-z0-9.-]{0,252})["']?"""
_END = r"(?=[\s;&|)]|$)"
_CLIENTS = "pg_isready|psql|mysql|mysqladmin|mariadb|mariadb-admin|redis-cli|valkey-cli"
_COMMANDS = (
    rf"\b(?:nc|ncat)(?: +-[a-z]*w ?\d+| +-[zvn46]+){{1,4}} +{_HOST} +(?P<port>\d{{1,5}}){_END}",
    rf"\b(?:nslookup|getent hosts) +{_HOST}{_END}",
    rf"\b(?:{_CLIENTS})\b[^;&|]{{0,200}}? (?:-h ?|--host[= ]){_HOST}{_END}",
)
_PASS = rf"^\s*(?:proxy|grpc|fastcgi|uwsgi)_pass\s+(?:[a-z]+://)?{_HOST}[:/;]"
_UPSTREAM = r"\bupstream\s+([\w.-]+)"


def in_command(command: str) -> Iterator[tuple[str, int | None]]:
    """Each host, with its port where the command gives one."""
    for line in command.split("\n"):
        code = line[:4096].partition("#")[0]
        for pattern in _COMMANDS:
            for match in re.finditer(pattern, code):
                port = match.groupdict().get("port")
                yield match["host"].rstrip("."), int(port) if port else None


def passed_to(text: str) -> list[str]:
    if "_pass" not in text:
        return []
    matches = (re.match(_PASS, line[:4096]) for line in text.split("\n"))
    return [match["host"].rstrip(".") for match in matches if match]


def upstreams(texts: Iterable[str]) -> set[str]:
    """Names that nginx gives to groups of servers, and never looks up."""
    return {name for text in texts for name in re.findall(_UPSTREAM, text)}
