"""The only code here that touches the network."""

import http.client
import tempfile
import time
import urllib.error
import urllib.request
from base64 import b64encode
from pathlib import Path
from urllib.parse import unquote, urlsplit

from auditor.api import InputError, Workspace
from auditor.external.errors import MissingProgramError, UnavailableError
from auditor.external.programs import Program
from auditor_plugins.kustomize.files import Files
from auditor_plugins.kustomize.kustomization import find_kustomization, named_paths
from auditor_plugins.kustomize.remote.addresses import GitAddress

MAX_BYTES = 64 * 2**20
SECONDS = 120.0
_SILENCE_SECONDS = 30.0

_GIT_ENVIRONMENT = {"GIT_ALLOW_PROTOCOL": "http:https:ssh", "GIT_TERMINAL_PROMPT": "0"}
# git's own words may quote a token, so they are only classified.
_GIT_CAUSES = {
    "couldn't find remote ref": "the repository has no such ref",
    "not our ref": "the repository has no such ref",
    "could not resolve host": "its host is unknown",
    "failed to connect": "its host does not answer",
    "connection refused": "its host does not answer",
    "not found": "there is no such repository",
    "authentication failed": "access is denied",
    "could not read username": "access is denied",
    "permission denied": "access is denied",
    "no result after": "it took too long",
}


class PullError(UnavailableError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"it could not be fetched: {cause}", "check the address and access")


def download(url: str) -> bytes:
    deadline, content = time.monotonic() + SECONDS, bytearray()
    try:
        with urllib.request.urlopen(_request(url), timeout=_SILENCE_SECONDS) as response:
            while chunk := response.read1(2**16):
                content += chunk
                if len(content) > MAX_BYTES:
                    raise PullError(f"it is larger than {MAX_BYTES >> 20} MiB")
                if time.monotonic() > deadline:
                    raise PullError("it took too long")
            if response.length:
                raise PullError("the download was cut short")
    except urllib.error.HTTPError as error:
        raise PullError(f"the server answered {error.code}") from error
    except (ValueError, http.client.InvalidURL) as error:
        raise PullError("the address is not valid") from error
    except (OSError, http.client.HTTPException) as error:
        cause = getattr(getattr(error, "reason", error), "strerror", None) or "no answer"
        raise PullError(f"its host cannot be reached ({cause.lower()})") from error
    return bytes(content)


def _request(url: str) -> urllib.request.Request:
    parts = urlsplit(url)
    user, _, host = parts.netloc.rpartition("@")
    request = urllib.request.Request(parts._replace(netloc=host).geturl())
    if user:
        secret = b64encode(unquote(user if ":" in user else f"{user}:").encode()).decode()
        request.add_unredirected_header("Authorization", f"Basic {secret}")
    return request


def clone(address: GitAddress) -> dict[str, bytes]:
    """The files of the repository that the base needs, by path."""
    commands = [
        ["init", "--quiet", "--template="],
        ["remote", "add", "origin", address.repository],
        ["fetch", "--quiet", "--depth=1", "origin", address.ref],
        ["checkout", "--quiet", "FETCH_HEAD"],
    ]
    if address.submodules:
        commands.append(["submodule", "update", "--quiet", "--init", "--recursive"])
    try:
        git = Program.find("git")
    except MissingProgramError as error:
        raise PullError(str(error)) from error
    with tempfile.TemporaryDirectory(prefix="cluster-auditor-") as scratch:
        folder = Path(scratch)
        # A git hook that runs the audit has these set, to the repository being audited.
        own = {
            "GIT_DIR": str(folder / ".git"),
            "GIT_WORK_TREE": scratch,
            "GIT_INDEX_FILE": str(folder / ".git" / "index"),
        }
        for command in commands:
            environment = _GIT_ENVIRONMENT | own
            outcome = git.run(
                command, folder, online=True, environment=environment, seconds=SECONDS
            )
            if not outcome.succeeded:
                said = outcome.stderr.lower()
                causes = (cause for words, cause in _GIT_CAUSES.items() if words in said)
                raise PullError(next(causes, f"`git {command[0]}` failed"))
        return _closure(Files(Workspace(folder)), address.folder)


def _closure(files: Files, top: str) -> dict[str, bytes]:
    if not files.is_file(top) and find_kustomization(files, top) is None:
        raise PullError(f"the repository has no kustomization in {top}")
    contents, seen, pending = {}, set(), [top]
    while pending:
        path = pending.pop()
        if path in seen or path.count("/") > 100:  # a link to its own folder never ends
            continue
        seen.add(path)
        if files.is_file(path):
            try:
                contents[path] = files.workspace.read_bytes(path)
            except InputError as error:
                raise PullError(f"{path}: {error.message}") from error
        elif kustomization := find_kustomization(files, path):
            pending += [kustomization.path, *named_paths(files, kustomization)]
    return contents
