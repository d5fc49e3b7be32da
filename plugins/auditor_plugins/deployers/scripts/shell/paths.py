"""Finds in the repository what a command's path means."""

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from auditor.api import Workspace
from auditor.documents.workspace import join, parent
from auditor_plugins.deployers.scripts.shell.words import ROOT, UNKNOWN

ON_A_NODE = "/${FOLDER}"
SOME_CHECKOUT = "${FOLDER}"


def as_glob(text: str) -> str:
    return UNKNOWN.sub("*", text)


def absolute(path: str) -> str:
    return posixpath.normpath(f"{ROOT}/{path}") if not path.startswith("..") else f"{ROOT}/{path}"


def folders_above(path: str) -> tuple[str, ...]:
    """Where people start a script: in its own folder, or in one above."""
    folders = [parent(path)]
    while folders[-1] != "." and not folders[-1].endswith(".."):
        folders.append(parent(folders[-1]))
    return tuple(map(absolute, folders))


class Place(Struct, frozen=True):
    """The working folder is one of `folders`: the first in which a path exists."""

    workspace: Workspace
    folders: tuple[str, ...]
    copies: tuple[tuple[str, str], ...] = ()
    _matched: dict[str, list[str]] = field(default_factory=dict)

    def entering(self, text: str) -> "Place":
        found = [absolute(path) for path in self._meanings(text) if self.matches(path)]
        return replace(self, folders=tuple(dict.fromkeys(found)) or (self.spelt(text),))

    def spelt(self, text: str) -> str:
        """The same for two spellings of a path, in the repository or not."""
        if paths := self.destinations(text):
            return absolute(paths[0])
        return posixpath.normpath(self._from(self.folders[0], text))

    def find(self, text: str) -> str | None:
        """The workspace path that exists. It still holds its globs and unknowns."""
        return next((path for path in self._meanings(text) if self.matches(path)), None)

    def destinations(self, text: str) -> list[str]:
        """The workspace paths that a new file may have."""
        if found := self.find(text) if "${" not in text else None:
            return [found]
        folder, name = posixpath.split(text)
        places = [path for path in self._meanings(folder or ".") if self.matches(path)]
        if not places:
            places = [path for path in self._meanings(folder) if self.matches(parent(path))][:1]
        return [join(place, name) for place in places]

    def matches(self, pattern: str) -> list[str]:
        if pattern not in self._matched:
            self._matched[pattern] = self.workspace.glob(as_glob(pattern), hidden=False)
        return self._matched[pattern]

    def _from(self, folder: str, text: str) -> str:
        return text if text.startswith(("/", "~", "${HOME}")) else f"{folder}/{text}"

    def _meanings(self, text: str) -> Iterator[str]:
        if not text or "://" in text:
            return
        first, _, rest = text.partition("/")
        if not _says_enough(text) and (len(self.folders) > 1 or "/" in text or text[-1] == "}"):
            return
        if rest and UNKNOWN.fullmatch(first) and first != "${HOME}" and rest[0] != "$":
            # Most often the variable is the script's folder, or holds the checkout.
            yield from (join(f[len(ROOT) + 1 :] or ".", rest) for f in self.folders if ROOT in f)
            yield from self._elsewhere(f"{SOME_CHECKOUT}/{rest}")
        for folder in self.folders:
            whole = self._from(folder, text)
            if f"{whole}/".startswith(f"{ROOT}/"):
                yield join(whole[len(ROOT) :].lstrip("/") or ".")
            else:
                yield from self._elsewhere(posixpath.normpath(whole))

    def _elsewhere(self, whole: str) -> Iterator[str]:
        """A path on another machine: a known copy, or a checkout if two steps of it agree."""
        for there, here in reversed(self.copies):
            if f"{whole}/".startswith(f"{there.rstrip('/')}/"):
                yield join(here, whole[len(there) :].lstrip("/"))
        steps = whole.split("/")
        tails = ["/".join(steps[index:]) for index in range(1, len(steps) - 1)]
        if whole.startswith(SOME_CHECKOUT) and len(steps) == 2:
            tails.append(steps[1])
        yield from (join(tail) for tail in tails if not tail.startswith(("$", "*", "..")))


def _says_enough(path: str) -> bool:
    """Not `${A}/${B}.yaml`, which fits anything."""
    plain = re.sub(r"\.(ya?ml|json|tgz|sh)$", "", as_glob(path))
    return "${" not in path or bool(re.search(r"\w", plain))


def bindings(pattern: str, path: str) -> dict[str, str] | None:
    """What the unknowns of a pattern are, if it is this path."""
    names = UNKNOWN.findall(pattern)
    if len(names) > 4:
        return None
    literals = (re.escape(part).replace(r"\*", "[^/]*") for part in UNKNOWN.split(pattern))
    found = re.fullmatch("([^/]+)".join(literals), path)
    pairs = list(zip(names, found.groups(), strict=True)) if found else []
    return dict(pairs) if found and len(set(pairs)) == len(dict(pairs)) else None
