"""The host names that workloads are given, and those in the values of Helm releases."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from auditor.documents.embedded import on_line
from auditor.documents.fields import Field, descend
from auditor.model.cluster import Cluster, per_cluster
from auditor.model.conventions import UNREAD_KEYS
from auditor.model.invocation import Invocation
from auditor.model.releases import Release
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.routing import Consulted
from auditor.model.workloads import Workload
from auditor.network.dns import spelling
from auditor.network.dns.spelling import VARIABLE, Form, Spelt

Client = Workload | Release | Resource


class Mention(Struct, frozen=True, eq=False):
    """`at` is the whole value, which may hold a password: only `host` and `port` are for print.

    `port_at` is where the port is written; `None` if the scheme implies it. One that is
    `tentative` stands in a file or in a chart's values, where it need not be in use. One that is
    `absolute` is looked up as it is written, with no search domain.
    """

    client: Client
    at: Field
    host: str
    form: Form
    port: int | None = None
    port_at: Field | None = None
    tentative: bool = False
    line: int = 0  # of a file that `at` holds
    absolute: bool = False

    @property
    def by(self) -> Resource:
        client = self.client
        if isinstance(client, Workload):
            return client.resource
        if isinstance(client, Release):
            return client.owner.in_namespace(client.namespace)
        return client

    @property
    def caller(self) -> str:
        return str(self.client.owner if isinstance(self.client, Release) else self.client)

    @property
    def address_at(self) -> Field:
        """The part of `at` that a finding is about."""
        return (on_line(self.at, self.line) if self.line else self.at).with_value(str(self))

    def __str__(self) -> str:
        host = self.host.replace(VARIABLE, "*")
        return f"{host}:{self.port}" if self.port_at else host


@per_cluster
def host_mentions(cluster: Cluster) -> dict[Workload, list[Mention]]:
    """For each workload that has any. Secrets are not read."""
    found = {workload: _of_workload(cluster, workload) for workload in cluster.workloads}
    return {workload: mentions for workload, mentions in found.items() if mentions}


def _of_workload(cluster: Cluster, workload: Workload) -> list[Mention]:
    started = [cluster.invocation(workload, container) for container in workload.containers]
    files = {file.identity: file for each in started for file in each.files.values()}
    read = [file for file in files.values() if UNREAD_KEYS.isdisjoint(file.path[-1:])]
    found = list(_in_files(cluster, workload, read))
    for each in started:
        if "certgen" not in each.container.image.text:
            found += _in_container(each)
    aliases = workload.pod_spec["hostAliases"]
    own = {"localhost", VARIABLE, *(name for entry in aliases for name in entry["hostnames"].texts)}
    return [mention for mention in found if mention.host not in own]


def _in_container(started: Invocation) -> list[Mention]:
    client, scripts = started.workload, (word for word in started.words if " " in word.text)
    found = [_mention(client, at, each) for at in scripts for each in spelling.in_command(at.text)]
    options = [*started.variables.items(), *_flags(started.words)]
    by_name = dict(options)
    for name, value in options:
        # The name of the pod's namespace may also be that of a Service.
        if spelling.may_be_dialled(name, value.value) and value.path[-1:] != ("fieldPath",):
            found += _in_setting(client, name, value, by_name.get)
    if len(found) < 2:
        return found
    # A host that `$(VAR)` repeats counts only where it is written.
    written = [mention for mention in found if _is_spelt_out(mention)]
    hosts = {mention.host for mention in written}
    return [mention for mention in found if mention in written or mention.host not in hosts]


def _is_spelt_out(mention: Mention) -> bool:
    written = descend(mention.at.document.root, mention.at.path)
    return "$(" not in written.text or mention.host.partition(".")[0] in written.text


def _flags(words: list[Field]) -> Iterator[tuple[str, Field]]:
    """Each word, with the flag that it is the value of."""
    flag = ""
    for word in words:
        name, equals, value = word.text.partition("=")
        is_flag = name.startswith("-")
        if not is_flag or " " in name:
            yield flag, word
        elif equals:
            yield name, word.with_value(value)
        flag = name if is_flag and not equals else ""


def _mention(client: Client, at: Field, spelt: Spelt) -> Mention:
    port = spelt.number if spelt.port else spelt.default_port
    port_at = at if spelt.number else None
    return Mention(client, at, spelt.host, spelt.form, port, port_at, line=spelt.line)


def _in_setting(
    client: Client, name: str, value: Field, sibling: Callable[[str], Field | None]
) -> Iterator[Mention]:
    stem = spelling.host_stem(name)
    ports = () if stem is None else (sibling(stem + word) for word in ("PORT", "port", "Port"))
    beside = next((port for port in ports if port is not None), None)
    for spelt in spelling.in_setting(name, value.text):
        mention = _mention(client, value, spelt)
        if spelt.port or beside is None:
            yield mention
        elif re.fullmatch(r"[0-9]{1,5}", beside.text):
            yield replace(mention, port=int(beside.text), port_at=beside)
        else:
            yield replace(mention, port=None)


def _in_files(cluster: Cluster, client: Client, files: Collection[Field]) -> Iterator[Mention]:
    parsed = _parsed_files(cluster)
    for file in files:
        if file.text not in parsed:
            parsed[file.text] = spelling.in_file(file.text), spelling.passed_to(file.text)
        written, passed = parsed[file.text]
        texts = [each.text for each in files] if "_pass" in file.text else []
        groups = {name for text in texts for name in spelling.upstreams(text)}
        if any(map(spelling.has_own_resolver, texts)):
            late = {spelt.host: spelt for spelt in spelling.passed_by_variable(file.text)}
            for spelt in (spelt for host, spelt in late.items() if host not in groups):
                yield replace(_mention(client, file, spelt), tentative=True, absolute=True)
            written = [spelt for spelt in written if spelt.host not in late]
            passed = [spelt for spelt in passed if spelt.host not in late]
        dialled = [spelt for spelt in dict.fromkeys(passed) if spelt.host not in groups]
        yield from (_mention(client, file, spelt) for spelt in dialled)
        for spelt in written:
            if not any(spelt.host == other.host for other in dialled):
                mention = replace(_mention(client, file, spelt), tentative=True)
                # Another line may give the port.
                is_sure = spelt.port or (".svc" in spelt.host and not _has_port_key(file, spelt))
                yield mention if is_sure else replace(mention, port=None)


def _has_port_key(file: Field, spelt: Spelt) -> bool:
    near = file.text.split("\n", spelt.line + 3)[max(spelt.line - 4, 0) : spelt.line + 3]
    # nginx may add a port to a variable wherever it uses it.
    return any("port" in line.lower() or "set $" in line for line in near)


@per_cluster
def _parsed_files(cluster: Cluster) -> dict[str, tuple[list[Spelt], list[Spelt]]]:
    """Many pods may mount one file."""
    return {}


@per_cluster
def proxy_mentions(cluster: Cluster) -> list[Mention]:
    """A proxy that searches looks a single label up in its own namespace, which is not known."""
    return [
        replace(_mention(each.owner, each.url, spelt), tentative=True, absolute=each.absolute)
        for each in cluster.facts(Consulted)
        for spelt in islice(spelling.in_setting("url", each.url.text), 1)
        if each.absolute or "." in spelt.host
    ]


@per_cluster
def value_mentions(cluster: Cluster) -> list[Mention]:
    """Those in the values of releases, but for what a release's own workloads show already."""
    if not cluster.facts(Release):
        return []
    shown: dict[tuple[str, int | None], list[Mention]] = {}
    for mentions in (*host_mentions(cluster).values(), proxy_mentions(cluster)):
        for mention in mentions:
            shown.setdefault(_address(mention), []).append(mention)
    found: list[Mention] = []
    # A missing dependency goes first, since the chart above it repeats its values.
    for release in sorted(cluster.facts(Release), key=lambda release: release.rendered):
        for mention in _of_release(cluster, release):
            others = shown.setdefault(_address(mention), [])
            is_new = not any(_repeats(release, other) for other in others)
            if is_new and _is_written_out(cluster, release, mention.host):
                found.append(replace(mention, tentative=True))
                others.append(mention)
    return found


def _is_written_out(cluster: Cluster, release: Release, host: str) -> bool:
    """Values that several charts share hold much that each of them never reads."""
    return not release.made or host.partition(VARIABLE)[0] in _output(cluster, release)


@per_cluster
def _output(_: Cluster, release: Release) -> str:
    data = (it.plain_text(value) for it in release.made for _, value in it.root["data"].items())
    return str([*data, *(it.root.value for it in release.made)]).lower()


def _address(mention: Mention) -> tuple[str, int | None]:
    return mention.host, mention.port if mention.port_at else None


def _repeats(release: Release, other: Mention) -> bool:
    if other.client is release:
        return True
    is_own = release.rendered or other.by.source == release.owner.source
    return is_own and may_share_namespace(release.namespace, other.client.namespace)


def _sibling(holder: Field, name: str) -> Field | None:
    """In a mapping, or in a list of `name` and `value` pairs."""
    listed = (item["value"] for item in holder if item["name"].text == name)
    return next(listed, holder[name] or None)


def _of_release(cluster: Cluster, release: Release) -> Iterator[Mention]:
    for name, value, holder in release.texts_in_use():
        if "\n" in value.text.strip():
            found = _in_files(cluster, release, [value])
        elif spelling.may_be_dialled(name, value.value):
            found = _in_setting(release, name, value, partial(_sibling, holder))
        else:
            continue
        # An annotation is read by a controller, which looks short names up in its own namespace.
        is_annotation = "annotations" in str(value.path[-2:-1]).lower()
        yield from (each for each in found if ".svc" in each.host or not is_annotation)
