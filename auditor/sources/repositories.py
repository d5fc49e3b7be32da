"""Tells which of the git addresses in GitOps objects is the audited repository itself."""

import re
from collections.abc import Iterable
from functools import lru_cache

from auditor.documents.workspace import Workspace, is_within, join
from auditor.external.git import remotes
from auditor.sources.deployers import MayDeploy

_PLACEHOLDER = re.compile(r"\{\{.*\}\}|\$\{.*\}|\$\w+")


@lru_cache(maxsize=1024)
def _name(url: str) -> str:
    """`owner/repository`, which is the same over SSH and HTTPS and on a mirror."""
    return "/".join(re.split("[/:]", url.lower().rstrip("/").removesuffix(".git"))[-2:])


class OwnRepository:
    """`uses` are all the pairs of git address and path that objects name.

    An address is this repository's if a git remote has it. If no remote has any of them, as in a
    fork or an unpacked archive, it is this repository's if one of its paths exists here.
    """

    def __init__(self, workspace: Workspace, uses: Iterable[tuple[str, str]]) -> None:
        self._workspace = workspace
        self._found: dict[str, str | None] = {}
        # The root may lie below the top of the repository that the paths start from.
        depth = len(workspace.root.relative_to(workspace.boundary).parts)
        self._tops = [join(".", *[".."] * up) for up in range(depth, -1, -1)]
        named = [(_name(url), join(".", path.lstrip("/"))) for url, path in uses]
        self._remotes = set(map(_name, remotes(workspace.boundary)))
        self._own = {name for name, _ in named} & self._remotes
        self._own = self._own or {name for name, path in named if path != "." and self._top(path)}

    def holds(self, url: str) -> bool:
        return _name(url) in self._own

    def shares_owner(self, url: str) -> bool:
        """Whether an address, such as that of an OCI artifact, has this repository's owner."""
        owners = {name.partition("/")[0] for name in self._remotes | self._own}
        return not owners.isdisjoint(url.lower().split("/")[1:])

    def may_deploy(self, written: str) -> list[MayDeploy]:
        """For a path that may hold placeholders, if the folders before them exist here."""
        pattern = join(".", _PLACEHOLDER.sub("*", written).lstrip("/"))
        fixed = pattern.partition("*")[0].rpartition("/")[0] if "*" in pattern else pattern
        return [MayDeploy(join(self.top(fixed), pattern))] if self.has(fixed) else []

    def has(self, path: str) -> bool:
        return self._top(path) is not None

    def path(self, path: str) -> str:
        """The workspace path of a path in this repository, whether or not it exists."""
        relative = join(".", path.lstrip("/"))
        return self._workspace.relative(f"{self._workspace.root}/{join(self.top(path), relative)}")

    def top(self, path: str) -> str:
        """The workspace path of the folder that a path in this repository starts from."""
        return self._top(path) or self._tops[0]

    def _top(self, written: str) -> str | None:
        if written not in self._found:
            path = join(".", written.lstrip("/"))
            tops = self._tops if is_within(path, ".") else ()
            holding = (top for top in tops if self._workspace.exists(join(top, path)))
            self._found[written] = next(holding, None)
        return self._found[written]
