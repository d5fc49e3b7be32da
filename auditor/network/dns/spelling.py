"""The hosts and ports that a setting, a script or a configuration file spells."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

from auditor.model.cluster import grouped

# Stands for the part of a name that a variable fills in. No Service or namespace has it.
VARIABLE = "_"
_PLACEHOLDER = (
    r"\$\{[^{}]*\}|\$\([^()]*\)|\{\{[^{}]*\}\}|\$\w+|<\w[\w-]*>|\{[\w.]*\}|%[sd]|\*"
    r"|__[A-Z][A-Z_]{0,62}__"  # also what a chart gets for an unknown namespace
)
_ADDRESS = (
    r"(?:(?<![\w+])(?P<scheme>[a-z][a-z0-9+]{0,19}):///?|(?<![\w./:\\-]))"
    r"(?P<host>[a-z_][a-z0-9_-]{0,62}(?:\.[a-z0-9_-]{1,63}){0,12})\.?"
    r"(?::(?P<port>\d{1,5}|_))?(?![\w.:=-])"
)
_HOST_WORDS = ("host", "hostname", "server", "addr", "address", "endpoint", "url", "uri", "broker")
# Such values name a host without connecting to it.
_NOT_DIALLED = (
    r"(?i)no.?proxy|image|cert|(?<![a-z])(sans?|sni|cn)(?![a-z])|issuer|audience|allow|origin"
    r"|trusted|cors|advertis|announce|public|external|domain|server.?name|dns.?name|redirect"
    r"|listen|bind|suffix|whitelist|(password|secret|token|key)$"
)
_DEFAULT_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443}
# Other schemes may put a bucket or a path where the host would be.
_SERVER_SCHEMES = (
    *_DEFAULT_PORTS,
    *("amqp", "dns", "grpc", "ldap", "mariadb", "mongodb", "mqtt", "mysql", "nats", "postgres"),
    *("redis", "smtp", "tcp"),
)

# The hosts that a script waits for, and those to which nginx passes requests.
_HOST = r"""["']?(?P<host>[a-z][a-z0-9.-]{0,252})["']?"""
_END = r"(?=[\s;&|)]|$)"
_CLIENTS = "pg_isready|psql|mysql|mysqladmin|mariadb|mariadb-admin|redis-cli|valkey-cli"
_COMMANDS = (
    rf"\b(?:nc|ncat)(?: +-[a-z]*w ?\d+| +-[zvn46]+){{1,4}} +{_HOST} +(?P<port>\d{{1,5}}){_END}",
    rf"\b(?:nslookup|getent hosts) +{_HOST}{_END}",
    rf"\b(?:{_CLIENTS})\b[^;&|]{{0,200}}? (?:-h ?|--host[= ]){_HOST}{_END}",
)
_PASS = rf"^\s*(?:proxy|grpc|fastcgi|uwsgi)_pass\s+(?:[a-z]+://)?{_HOST}(?::(?P<port>\d{{1,5}})\b|[:/;])"
_ANY_PASS = r"(?m)^[ \t]*(?:proxy|grpc|fastcgi|uwsgi)_pass\s+([^\s;]{1,300});"
_SET = r"""(?m)^[ \t]*set\s+\$(\w+)\s+["']?([^\s;"']{1,300})["']?;"""
_TARGET = rf"(?:([a-z]+)://)?{_HOST}(?::(\d{{1,5}})\b|[:/]|\$(?:request_)?uri|$)"
_NGINX_VARIABLE = r"\$\{?([a-z0-9][a-z0-9_]*)\}?"  # upper case is for `envsubst`
_COMMENT = r"\s*(;|//|/\*|\*\s|<!--|--\s)"  # besides `#`
_UPSTREAM = r"\bupstream\s+([\w.-]+)"


class Form(Enum):
    """What shows that a word is a host."""

    URL = auto()
    SETTING = auto()  # the name of its variable, flag, command or directive
    SHAPE = auto()  # only a port after it, or `.svc` in it


class Spelt(Struct, frozen=True):
    """`port` is as written: digits, `VARIABLE` or nothing. `line` counts from 1."""

    host: str
    form: Form
    port: str = ""
    scheme: str = ""
    line: int = 0

    @property
    def number(self) -> int | None:
        return int(self.port) if self.port.isdecimal() else None

    @property
    def default_port(self) -> int | None:
        return _DEFAULT_PORTS.get(self.scheme)


# The same few names recur in every workload.
@lru_cache(4096)
def host_stem(name: str) -> str | None:
    """`DB_` of `DB_HOST`; `None` if the name does not speak of a host."""
    endings = (word + plural for word in _HOST_WORDS for plural in ("s", ""))
    length = max((len(end) for end in endings if name.lower().endswith(end)), default=0)
    return name[:-length] if length else None


@lru_cache(4096)
def _is_only_named(name: str) -> bool:
    return re.search(_NOT_DIALLED, name) is not None


def may_be_dialled(name: str, value: object) -> bool:
    return (
        isinstance(value, str)
        and (":" in value or ".svc" in value or host_stem(name) is not None)
        and not _is_only_named(name)
    )


def in_setting(name: str, text: str) -> Iterator[Spelt]:
    is_host = host_stem(name) is not None
    for match in _addresses(text):
        scheme, host, digits = match["scheme"] or "", match["host"], match["port"] or ""
        if scheme and (digits or scheme.startswith(_SERVER_SCHEMES)):
            yield Spelt(host, Form.URL, digits, scheme)
        elif is_host and not scheme and (digits or match[0] == match.string):
            yield Spelt(host, Form.SETTING, digits)
        # A low number is more likely an image's tag.
        elif not scheme and (".svc" in host or (digits.isdecimal() and int(digits) >= 53)):
            yield Spelt(host, Form.SHAPE, digits)


def in_command(command: str) -> Iterator[Spelt]:
    for line in command.split("\n"):
        code = line[:4096].partition("#")[0]
        for pattern in _COMMANDS:
            for match in re.finditer(pattern, code):
                port = match.groupdict().get("port", "")
                yield Spelt(match["host"].rstrip("."), Form.SETTING, port)


def in_file(text: str) -> list[Spelt]:
    """Each host and port at its first line. In an unknown format, only a scheme or `.svc` tells."""
    found: dict[tuple[str, str], Spelt] = {}
    for number, whole in enumerate(text.split("\n"), 1):
        line = whole[:4096]
        if not (".svc" in line or "://" in line) or re.search(_NOT_DIALLED, line):
            continue
        for match in () if re.match(_COMMENT, line) else _addresses(line):
            scheme, host, port = match["scheme"] or "", match["host"], match["port"] or ""
            if scheme or ".svc" in host:
                form = Form.URL if scheme else Form.SHAPE
                found.setdefault((host, port), Spelt(host, form, port, scheme, number))
    return list(found.values())


def passed_to(text: str) -> list[Spelt]:
    if "_pass" not in text:
        return []
    matches = filter(None, (re.match(_PASS, line[:4096]) for line in text.split("\n")))
    return [Spelt(m["host"].rstrip("."), Form.SETTING, m["port"] or "") for m in matches]


def has_own_resolver(text: str) -> bool:
    """Whether nginx is told to ask a DNS server itself. One in the pod may add search domains."""
    return re.search(r"(?m)^[ \t]*resolver\s+(?!127\.|localhost|\[::1)", text) is not None


def passed_by_variable(text: str) -> Iterator[Spelt]:
    """The hosts that nginx looks up for each request, as it does if the target has a variable."""
    targets = list(re.finditer(_ANY_PASS, text))
    fixed = "".join(f"//{m[1]}/" for m in targets if not re.search(_NGINX_VARIABLE, m[1]))
    values = grouped(re.finditer(_SET, text), lambda match: match[1])
    for target in (match for match in targets if re.search(_NGINX_VARIABLE, match[1])):
        scheme, _, rest = target[1].rpartition("://")
        start = re.match(_NGINX_VARIABLE, rest)
        for written in values.pop(start[1], ()) if start else [target]:
            address = written[2] + rest[start.end() :] if start else rest
            found = re.match(_TARGET, address)
            # A fixed target makes an `upstream` of its host, which is then not looked up again.
            if found and not re.search(rf"//{re.escape(found['host'])}[:/]", fixed):
                line = text.count("\n", 0, written.end()) + 1
                host = found["host"].rstrip(".")
                yield Spelt(host, Form.URL, found[3] or "", found[1] or scheme, line)


def upstreams(text: str) -> list[str]:
    """Names that nginx gives to groups of servers, and never looks up."""
    return re.findall(_UPSTREAM, text)


def _addresses(text: str) -> Iterator[re.Match[str]]:
    words = []
    for line in text.split("\n"):
        for word in re.sub(_PLACEHOLDER, VARIABLE, line[:4096]).split():
            if word.startswith("#"):
                break
            if "@" not in word:
                words.append(word)
                continue
            login, _, rest = word.rpartition("@")
            scheme, slashes, user = login.partition("://")
            if ":" in (user if slashes else login) and (not slashes or "/" in user or "@" in user):
                # A part of this password could be taken for the host, and printed.
                return iter(())
            words.append(f"{scheme}://{rest}" if slashes else rest)
    return re.finditer(_ADDRESS, " ".join(words))
