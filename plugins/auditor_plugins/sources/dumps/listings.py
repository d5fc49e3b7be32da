"""The tables of `kubectl get` and the entries of `kubectl describe service`, as named cells."""

import re
from collections.abc import Iterator

from msgspec import Struct

from auditor.api import Field, SourceFile
from auditor_plugins.sources.dumps.sessions import Command

_KINDS = {
    "CLUSTER-IP": "Service",
    "RESTARTS": "Pod",
    "ROLES": "Node",
    "ADDRESSTYPE": "",  # the table of EndpointSlices does not say which endpoints are ready
    "ENDPOINTS": "Endpoints",
    "POD-SELECTOR": "NetworkPolicy",
}
_ROUTE_COLUMNS = {"HOSTS", "HOSTNAMES"}
_HEADER = r"[ \t]*(?:NAMESPACE +)?NAME(?:[ \t]+[A-Z][A-Z()-]*)+[ \t]*"
_COLUMN = r"NOMINATED NODE|READINESS GATES|\S+"
_CELL = r"\d+ \(\w+ ago\)|\S+ \+ \d+ more\.\.\.|\S+"
_NAME = r"(?:[a-z0-9.]+/)?([a-z0-9][-a-z0-9.]*)"
_AGE = r"(\d+[smhdy])+|<\w+>"
_DESCRIBED = {
    "Name": "NAME",
    "Namespace": "NAMESPACE",
    "Selector": "SELECTOR",
    "Type": "TYPE",
    "IP": "CLUSTER-IP",
    "LoadBalancer Ingress": "EXTERNAL-IP",
    "External IPs": "EXTERNAL-IP",
}


class Row(Struct, frozen=True):
    """One object. `ports` has the entries of each port of a described Service."""

    kind: str
    cells: dict[str, Field]
    command: Command
    ports: tuple[dict[str, Field], ...] = ()

    def text(self, column: str) -> str:
        return self.cells[column].text if column in self.cells else ""

    @property
    def name(self) -> str:
        return self.text("NAME").rpartition("/")[2]

    @property
    def namespace(self) -> str | None:
        """Without a flag it is that of the user's context, which the paste does not show."""
        return self.text("NAMESPACE") or self.command.option("-n", "--namespace") or None


def rows(source: SourceFile, command: Command) -> Iterator[Row]:
    columns: dict[str, int] = {}
    for index in command.lines:
        line = source.lines[index]
        if re.fullmatch(_HEADER, line):
            columns = {match[0]: match.start() for match in re.finditer(_COLUMN, line)}
        elif columns and (row := _row(source, index, columns, command)):
            yield row
        elif line.lstrip().startswith("Name: "):
            yield from _described(source, range(index, command.lines.stop), command)
        elif not line.strip():
            columns = {}


def route_tables(source: SourceFile, command: Command) -> Iterator[Field]:
    """The heads of tables of routes, which name no backend."""
    for index in command.lines:
        line = source.lines[index]
        if re.fullmatch(_HEADER, line) and _ROUTE_COLUMNS.intersection(line.split()):
            yield Field.at(source.whole_line(index + 1), "routes")


def _cells(line: str, starts: list[int]) -> list[str]:
    """By where they stand; by their form if a tracker has squeezed the blanks."""
    if len(line) > starts[-1] and all(line[start - 2 : start] == "  " for start in starts[1:]):
        return [line[a:b].strip() for a, b in zip(starts, [*starts[1:], None], strict=True)]
    return re.findall(_CELL, line)


def _row(source: SourceFile, index: int, columns: dict[str, int], command: Command) -> Row | None:
    kind = next((kind for column, kind in _KINDS.items() if column in columns), "")
    texts = _cells(source.lines[index], list(columns.values()))
    if kind == "Endpoints" and len(texts) == len(columns) - 1:
        texts.insert(list(columns).index("ENDPOINTS"), "")  # none of its addresses is ready
    if "OS-IMAGE" in columns and (more := len(texts) - len(columns)) > 0:
        first = list(columns).index("OS-IMAGE")  # the system's name has blanks
        texts[first : first + more + 1] = [" ".join(texts[first : first + more + 1])]
    named = dict(zip(columns, texts, strict=False))
    if kind == "Node" and "LABELS" in columns and texts:
        named["LABELS"] = texts[-1]
    if kind == "NetworkPolicy" and len(texts) > len(columns):
        named["AGE"] = texts.pop()  # a selector may have blanks
        del texts[len(columns) :]
    is_whole = len(texts) == len(columns) or (kind == "Node" and len(texts) > len(columns))
    if not (kind and is_whole and re.fullmatch(_NAME, named["NAME"])):
        return None
    if not re.fullmatch(_AGE, named.get("AGE", "0s")):
        return None
    at = source.whole_line(index + 1)
    return Row(kind, {name: Field.at(at, name, text) for name, text in named.items()}, command)


def _described(source: SourceFile, lines: range, command: Command) -> Iterator[Row]:
    cells: dict[str, Field] = {}
    ports: list[dict[str, Field]] = []
    for index in lines:
        key, _, text = (part.strip() for part in source.lines[index].partition(":"))
        if not key or (key == "Name" and cells):
            break
        cell = Field.at(source.whole_line(index + 1), key, text)
        if key == "Port":
            ports.append({})
        is_of_port = ports and key in ("Port", "TargetPort", "NodePort", "Endpoints")
        (ports[-1] if is_of_port else cells)[_DESCRIBED.get(key, key)] = cell
    if {"SELECTOR", "TYPE", "CLUSTER-IP"} <= cells.keys():
        yield Row("Service", cells, command, tuple(ports))
