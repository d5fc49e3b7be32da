"""Remote charts: from the cache, or with `--fetch` from a chart repository or an OCI registry."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from auditor.api import Field, InputError, LoadContext, RemoteChart, SourceFile
from auditor.documents.encodings import decode
from auditor.documents.fields import is_unresolved
from auditor.documents.parsing import parse_one
from auditor.external.cache import Cache, digest
from auditor.external.errors import UnavailableError
from auditor.external.fetch_errors import FetchError, diagnose
from auditor.external.mirrors import Mirror, mirrored, without_secrets
from auditor.external.pulls import cache_key, fetch, fetched_earlier, once, run_online, with_retries
from auditor.external.scratch import scratch_folder
from auditor_plugins.sources.helm.files import ArchiveError, read_archive

# The repositories and logins that `helm repo add` has saved. They are only ever read.

_FILES = ("caFile", "certFile", "keyFile")
_FOR_ALL_HOSTS = "pass_credentials_all"


class Repository(Struct, frozen=True):
    """`settings` are its entry in Helm's `repositories.yaml`, with any login and CA file."""

    url: str
    settings: Mapping[str, object]

    def confined(self) -> "Repository":
        """With a login that goes to the repository's own host only."""
        return Repository(self.url, {**self.settings, _FOR_ALL_HOSTS: False})

    def config(self, name: str) -> str:
        """A `repositories.yaml` that holds nothing else."""
        return json.dumps({"repositories": [{**self.settings, "name": name, "url": self.url}]})


def repository_named(name: str, audit: Cache) -> Repository:
    """Raises `FetchError`."""
    for entry in _saved(audit):
        if entry["name"].text == name:
            return _repository(entry)
    raise FetchError("`helm repo list` does not have it", "add it with `helm repo add`")


def repository_at(url: str, audit: Cache) -> Repository:
    """Like `helm dependency build`, use what was saved for this very address, and nothing else."""
    if url.startswith("oci://"):
        return Repository(url, {})  # Helm looks up a registry's login by itself
    entries = [entry for entry in _saved(audit) if entry["url"].text.rstrip("/") == url]
    if entries:
        return _repository(max(entries, key=lambda entry: bool(entry["username"].text)))
    if not url.startswith(("https://", "http://")):
        reason = "is in a repository that is neither HTTP nor OCI"
        raise UnavailableError(reason, "add it with `helm repo add`, or keep a copy of the chart")
    return Repository(url, {})


def _repository(entry: Field) -> Repository:
    # Helm keeps a path as it was typed, and we run it in another folder.
    files = {key: str(Path(entry[key].text).absolute()) for key in _FILES if entry[key].text}
    login = {key: entry[key].text for key in ("username", "password")}
    flags = {key: entry[key].value is True for key in (_FOR_ALL_HOSTS, "insecure_skip_tls_verify")}
    return Repository(entry["url"].text, {**files, **login, **flags})


def _saved(audit: Cache) -> list[Field]:
    path = Path(os.fsdecode(once(audit, ("helm", "env"), _config_path)))
    try:
        text = decode(path.read_bytes())
        return list(parse_one(SourceFile(path.name, text)).root["repositories"])
    except FileNotFoundError:
        return []
    except (OSError, InputError) as error:
        raise FetchError(f"{path} cannot be read", "make `helm repo list` work") from error


def _config_path() -> bytes:
    with scratch_folder() as folder:
        outcome = run_online("helm", ["env", "HELM_REPOSITORY_CONFIG"], folder, {})
    if not outcome.succeeded:
        raise FetchError("`helm env` fails", "repair or reinstall helm")
    return outcome.stdout.strip()


# Runs `helm pull` with a repository list and a cache of its own, so the user's stay untouched.

_NAME = "remote"
_INDEX = f"cache/{_NAME}-index.yaml"
_ADDRESS = re.compile(r"\b[a-z][a-z0-9+]*://[^\s\"',\]]+")
_PLAIN_LOOPBACK = re.compile(
    r'"https://(localhost|127(\.\d+){3}|\[::1\])(:\d+)?/v2/\S* '
    r"(http: server gave HTTP response|tls: first record)"
)
_SHORT_VERSION = re.compile(r"v?\d+(\.\d+)?")
_NO_VERSION = "the server has no such version"
_INDEX_CAUSES = {
    r": 404|error (converting|unmarshaling)|no API version|empty index": (
        "the address is not a chart repository"
    ),
    r"protocol handler": "Helm has no plugin for such an address",
    r"invalid chart URL": "the address is not valid",
}
_PULL_CAUSES = {
    r"no chart name found|name unknown|unable to locate any tags": "the server has no such chart",
    r"failed to fetch +: 404": "its index names a file that the server does not have",
    r"improper constraint|invalid (tag|reference)": "its name or version is not valid",
    r"no chart version found|could not locate a version|(?<!credential )not found$": _NO_VERSION,
    r"mediatype|minimum number of descriptors": "it is not a Helm chart",
}


def pull(repository: Repository, name: str, version: str, context: LoadContext) -> bytes:
    """The packaged chart. Raises `FetchError`."""
    if repository.url.startswith("oci://"):
        return _from_registry(repository, name, version)
    served = once(context.cache, ("helm-index", repr(repository)), lambda: _index(repository))
    index = _through_mirrors(served, context.options.mirrors)
    if index != served:
        repository = repository.confined()
    return _download(repository, [f"--version={version}", f"{_NAME}/{name}"], index)


def _from_registry(registry: Repository, name: str, version: str) -> bytes:
    address = f"{registry.url}/{name}"
    if version.startswith("sha256:"):
        return _download(registry, [f"{address}@{version}"])
    try:
        return _download(registry, [f"--version={version}", address])
    except FetchError as error:
        # `helm pull` takes `1.2` for a tag, where `helm dependency update` and Flux see a range.
        if error.cause != _NO_VERSION or not _SHORT_VERSION.fullmatch(version):
            raise
        return _download(registry, [f"--version={version}.x", address])


def _index(repository: Repository) -> bytes:
    with _helm_home(repository) as home:
        return with_retries(lambda: _run(["repo", "update"], home, _INDEX, _INDEX_CAUSES))


def _through_mirrors(index: bytes, mirrors: Sequence[Mirror]) -> bytes:
    """An index may name its archives on any host, a mirror included."""
    targets = tuple(f"{mirror.target}/" for mirror in mirrors)

    def replaced(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith(targets) else mirrored(found[0], mirrors)

    return _ADDRESS.sub(replaced, index.decode("latin-1")).encode("latin-1") if mirrors else index


def _download(repository: Repository, arguments: list[str], index: bytes = b"") -> bytes:
    with _helm_home(repository) as home:
        (home / _INDEX).write_bytes(index)
        archive = with_retries(lambda: _run(["pull", *arguments], home, "pulled/*", _PULL_CAUSES))
    # A proxy's error page must not be kept as the chart.
    try:
        read_archive(archive)
    except ArchiveError as error:
        raise FetchError(f"the server sent a file that {error}") from error
    return archive


@contextmanager
def _helm_home(repository: Repository) -> Iterator[Path]:
    """A private folder. The login is in a file there, as anyone can read a command line."""
    with scratch_folder() as home:
        for name in ("cache", "pulled"):
            (home / name).mkdir()
        (home / "repositories.yaml").write_text(repository.config(_NAME), encoding="ascii")
        yield home


def _run(arguments: list[str], home: Path, written: str, causes: dict[str, str]) -> bytes:
    """The file that helm has `written`, which is a pattern. Helm 3 exits with 0 without one."""
    caches = ("HELM_CACHE_HOME", "HELM_REPOSITORY_CACHE", "HELM_CONTENT_CACHE")
    environment = dict.fromkeys(caches, str(home / "cache")) | {
        "HELM_REPOSITORY_CONFIG": str(home / "repositories.yaml"),
        "HELM_DEBUG": "false",
    }
    outcome = run_online("helm", arguments, home / "pulled", environment)
    if outcome.succeeded and (path := next(home.glob(written), None)):
        return path.read_bytes()
    said = outcome.stdout.decode(errors="replace") + outcome.stderr
    # Like container tools, allow a registry on this machine to have no certificate.
    if _PLAIN_LOOPBACK.search(said) and "--plain-http" not in arguments:
        return _run([*arguments, "--plain-http"], home, written, causes)
    raise diagnose(said.strip(), causes, f"`helm {arguments[0]}` failed")


# The cache.

EXACT_VERSION = r"v?\d+\.\d+\.\d+([-+]\S+)?"

_SECTION = "helm-charts"
_PINNED = re.compile(rf"{EXACT_VERSION}|sha256:[0-9a-f]{{64}}")
# What Helm takes for a range. Any other version, such as the tag `latest`, it cannot pull.
_RANGE = re.compile(r"([\s,|=<>!~^-]*v?[\dxX*][\dxX*.]*([-+][\w.+-]+)?(?![^\s,|]))*\s*")
_ALIAS = re.compile(r"(?:@|alias:)([^/\s]+)")
_CHART_NAME = re.compile(r"\w[\w./-]*")


def is_pinned(chart: RemoteChart) -> bool:
    return _PINNED.fullmatch(chart.version) is not None


def chart_archive(chart: RemoteChart, context: LoadContext, other_remedy: str = "") -> bytes:
    """The packaged chart. `--fetch` looks a range up again. Raises `UnavailableError`."""
    _check_pullable(chart)
    key = _key(chart.repository, chart, context)
    if not context.options.fetch:
        if stored := fetched_earlier(_SECTION, key):
            return stored
        raise UnavailableError("is remote", f"pass `--fetch`{other_remedy}")
    if alias := _ALIAS.fullmatch(chart.repository):
        # A name may stand for another repository than it did last time.
        return fetch(
            context.cache, _SECTION, key, lambda: _by_alias(alias[1], chart, context), pinned=False
        )
    return _by_address(chart.repository, None, chart, context)


def _check_pullable(chart: RemoteChart) -> None:
    if chart.obstacle:
        raise UnavailableError(chart.obstacle, "audit its rendered output")
    if any(map(is_unresolved, (chart.repository, chart.name, chart.version))):
        raise UnavailableError("is named by a variable", "give the variable a value in the input")
    if not _CHART_NAME.fullmatch(chart.name) or "\0" in chart.repository + chart.version:
        raise UnavailableError("has no valid name", "correct the chart's name")
    if not (is_pinned(chart) or _RANGE.fullmatch(chart.version)):
        reason = "has a version that Helm cannot pull"
        raise UnavailableError(reason, "name a semantic version, a range or a digest")


def _key(address: str, chart: RemoteChart, context: LoadContext) -> str:
    key = digest(address.rstrip("/"), chart.name, chart.version)
    return cache_key(key, context.options.mirrors)


def _by_alias(name: str, chart: RemoteChart, context: LoadContext) -> bytes:
    try:
        saved = repository_named(name, context.cache)
    except FetchError as error:
        raise error.explaining(f"could not be fetched from @{name}") from error
    return _by_address(saved.url, saved, chart, context)


def _by_address(
    address: str, saved: Repository | None, chart: RemoteChart, context: LoadContext
) -> bytes:
    def download() -> bytes:
        url, name = _source(address.rstrip("/"), chart.name, context)
        try:
            # The login is looked up for the address that is asked, so none follows a mirror.
            is_saved = saved and saved.url.rstrip("/") == url
            repository = saved if saved and is_saved else repository_at(url, context.cache)
            return pull(repository, name, chart.version, context)
        except FetchError as error:
            raise error.explaining(f"could not be fetched from {without_secrets(url)}") from error

    key = _key(address, chart, context)
    return fetch(context.cache, _SECTION, key, download, pinned=is_pinned(chart))


def _source(address: str, name: str, context: LoadContext) -> tuple[str, str]:
    """The repository to ask, and the chart's name there."""
    if not address.startswith("oci://"):
        return mirrored(address, context.options.mirrors), name
    # In a registry the name is part of the address, which a mirror may match whole.
    url, _, last = mirrored(f"{address}/{name}", context.options.mirrors).rpartition("/")
    return url, last
