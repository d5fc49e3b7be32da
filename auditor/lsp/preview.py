"""A first answer to an edit in a large cluster, from the objects around the edited file.

The same few objects are audited before and after the edit, and only the difference is applied
to the last whole audit. So what merely follows from leaving the rest out cancels out.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from auditor.documents.source import SourceFile
from auditor.documents.workspace import Workspace
from auditor.engine.assembly import assemble
from auditor.engine.grouping import Group
from auditor.engine.loading import Loaded
from auditor.engine.memory import RememberingLoader, is_plain_manifest
from auditor.engine.planning import options_for
from auditor.findings.report import Result
from auditor.lsp.audits import Buffers, FolderAuditor, Snapshot, only_unsaved
from auditor.sources.units import Options

# Below this many objects, the whole audit is about as quick.
_LARGE = 200
_MAX_NEIGHBOURS = 50
_WORD = re.compile(r"\w[\w-]*")


class Previewer:
    def __init__(self, auditor: FolderAuditor) -> None:
        self._auditor = auditor
        self._is_ahead = False
        self._words: WeakKeyDictionary[SourceFile, frozenset[str]] = WeakKeyDictionary()

    def prepare(self, last: Snapshot) -> None:
        """Index the files now, so that the next edit need not wait for it."""
        self._is_ahead = False
        for source in last.manifests.values() if _is_large(last) else ():
            self._words_of(source)

    def preview(
        self, last: Snapshot, buffers: Buffers, checkpoint: Callable[[], None] = lambda: None
    ) -> Snapshot | None:
        """`None` unless only plain manifests have been edited since the `last` whole audit."""
        if not _is_large(last):
            return None
        unsaved = only_unsaved(buffers)
        loader = self._auditor.start(unsaved)
        edited = _edited_manifests(last, buffers, unsaved, loader.workspace)
        # An edit that is taken back must take its preview with it.
        if edited is None or not (edited or self._is_ahead):
            return None
        self._is_ahead = True
        texts = [text for p in edited for text in (last.manifests[p], loader.workspace.read(p))]
        words = frozenset[str]().union(*map(self._words_of, texts))
        groups = {id(assembled.group): assembled.group for assembled in last.clusters}
        before = [
            replace(group, units=self._around(group.units, edited, words, last))
            for group in groups.values()
            if any(loaded.unit.path in edited for loaded in group.units)
        ]
        after = [replace(group, units=_reloaded(group.units, edited, loader)) for group in before]
        old, new = (self._results(side, loader, checkpoint) for side in (before, after))
        return replace(last, results=_patched(last.results, old, new), unsaved=unsaved)

    def _around(
        self, units: Sequence[Loaded], edited: set[str], words: frozenset[str], last: Snapshot
    ) -> list[Loaded]:
        """Objects refer to each other by names and labels, so the rarest shared words lead."""
        holders: dict[str, list[Loaded]] = {}
        kept = {u for u in units if u.unit.path in edited or not is_plain_manifest(u)}
        for loaded in units:
            if loaded not in kept and (source := last.manifests.get(loaded.unit.path)):
                for word in words & self._words_of(source):
                    holders.setdefault(word, []).append(loaded)
        room = _MAX_NEIGHBOURS
        for word in sorted(holders, key=lambda word: (len(holders[word]), word)):
            for loaded in holders[word] if room > 0 else ():
                if loaded not in kept and len(loaded.resources) <= room:
                    kept.add(loaded)
                    room -= len(loaded.resources)
        return [loaded for loaded in units if loaded in kept]

    def _results(
        self, groups: Iterable[Group], loader: RememberingLoader, checkpoint: Callable[[], None]
    ) -> Sequence[Result]:
        inspection = self._auditor.inspection(loader.project, checkpoint)
        for group in groups:
            for assembled in assemble(group, loader, options_for(group.config, Options()), set()):
                inspection.add(assembled)
        return self._auditor.report(inspection, loader.project).results

    def _words_of(self, source: SourceFile) -> frozenset[str]:
        if source not in self._words:
            self._words[source] = frozenset(_WORD.findall(source.text))
        return self._words[source]


def _is_large(last: Snapshot) -> bool:
    return sum(len(assembled.cluster.resources) for assembled in last.clusters) >= _LARGE


def _edited_manifests(
    last: Snapshot, buffers: Buffers, unsaved: Buffers, workspace: Workspace
) -> set[str] | None:
    """`None` if a file of another sort has been edited too. Raises `InputError`."""
    edited = set()
    for file in buffers.keys() | last.unsaved.keys():
        path = workspace.relative(file)
        if path in last.manifests and workspace.is_file(path):
            if workspace.read(path).text != last.manifests[path].text:
                edited.add(path)
        elif unsaved.get(file) != last.unsaved.get(file):
            return None
    return edited


def _reloaded(units: Sequence[Loaded], edited: set[str], loader: RememberingLoader) -> list[Loaded]:
    return [
        loader.load([loaded.unit], Options(), further=False)[0]
        if loaded.unit.path in edited
        else loaded
        for loaded in units
    ]


def _patched(
    whole: Sequence[Result], before: Sequence[Result], after: Sequence[Result]
) -> list[Result]:
    patched, old, new = ({r.fingerprint: r for r in side} for side in (whole, before, after))
    for key in old.keys() - new.keys():
        patched.pop(key, None)
    for key, result in new.items():
        if key not in old or (key in patched and result != old[key]):
            patched[key] = result
    return list(patched.values())
