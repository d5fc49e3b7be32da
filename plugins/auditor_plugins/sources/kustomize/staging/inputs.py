"""Finds what an entry names, or records why it cannot be had."""

import difflib
import posixpath
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from auditor.api import Field, Gap, InputError, LoadContext, SourceFile, Workspace
from auditor.documents.fields import Document, is_unresolved
from auditor.documents.sealed import SealedError, seal_of
from auditor.documents.source import LimitError
from auditor.documents.workspace import is_within, join, parent
from auditor.external.errors import UnavailableError
from auditor.external.git_ignores import GitIgnores
from auditor.model.gaps import PODS_AND_SERVICES, Unreadable
from auditor.sources.manifests import unreadable
from auditor.sources.paths import (
    CHECK_OUT_SUBMODULES,
    WRITTEN_AT_DEPLOY_TIME,
    in_empty_submodule,
    lies_outside,
)
from auditor.sources.remote import remote_gap
from auditor_plugins.sources.kustomize.coverage import refusal
from auditor_plugins.sources.kustomize.files import Files, Parsed
from auditor_plugins.sources.kustomize.kustomization import is_remote
from auditor_plugins.sources.kustomize.plan import MISSING_INPUTS, Scope
from auditor_plugins.sources.kustomize.remote.addresses import shown
from auditor_plugins.sources.kustomize.remote.store import open_remote

# Tells a path that is wrong from one that only this checkout lacks.


def _excuse(workspace: Workspace, path: str) -> tuple[str, str] | None:
    """Why a missing path may exist where the kustomization is built, and a remedy."""
    if is_unresolved(path):
        return "holds a variable", "audit the output of the tool that fills it in"
    if workspace.is_in_key_store(path):
        return "is in kubespray's key store, which is never opened", "accept this gap"
    if in_empty_submodule(workspace, path):
        return "is in a submodule that is not checked out", CHECK_OUT_SUBMODULES
    ignores, real = GitIgnores(workspace), workspace.real_path(path)
    if ignores.matches(real) or ignores.matches(real, folder=True):
        return "is ignored by git and not in this checkout", "create it before the audit"
    if any(workspace.is_file(join(parent(path), name)) for name in _encrypted_names(path)):
        return "is kept only in encrypted form", "decrypt it before the audit"
    return None


def _encrypted_names(path: str) -> Iterator[str]:
    name = path.rpartition("/")[2]
    stem, _, suffix = name.rpartition(".")
    for mark in ("enc", "encrypted", "sops", "age", "gpg", "secret"):
        yield from (f"{name}.{mark}", f"{stem}.{mark}.{suffix}")


# The entries.

NOTHING: frozenset[str] = frozenset()


class Input(Struct, frozen=True):
    """A file or folder, in the workspace or fetched."""

    files: Files
    path: str

    @property
    def is_file(self) -> bool:
        return self.files.is_file(self.path)

    @property
    def text(self) -> str:
        """Raises `InputError`."""
        return self.files.workspace.read(self.path).text

    @property
    def data(self) -> bytes:
        return self.files.workspace.read_bytes(self.path)

    @property
    def yaml(self) -> bytes:
        """Its own bytes. If their encoding is a finding already, the audit goes on in UTF-8."""
        is_misread = self.files.misreading(self.path)
        return self.text.encode(errors="replace") if is_misread else self.data

    @property
    def local_source(self) -> SourceFile | None:
        return self.files.workspace.read(self.path) if self.files.pin is None else None


class Inputs:
    def __init__(self, context: LoadContext) -> None:
        self.context = context

    def find(
        self,
        scope: Scope,
        at: Field,
        name: str,
        supplies: frozenset[str] = PODS_AND_SERVICES,
        *,
        may_be_folder: bool = False,
        alias: str = "",
    ) -> Input | None:
        """What `name` stands for. Without it, there is a gap of the kinds that it `supplies`.

        An `alias` is printed in place of a name that is not a file and so may be a secret.
        """
        if not name or "\0" in name:
            scope.plan.refuse(Unreadable("kustomize refuses it: the entry is not a path", at))
            return None
        files, path = scope.files, join(scope.folder, name)
        if files.is_file(path):
            return self._local_file(scope, at, path, supplies)
        if files.is_folder(path) and not _is_empty_submodule(files, path):
            if may_be_folder:
                return Input(files, files.real_path(path))
            scope.plan.refuse(Unreadable(f"{name} is a folder, but a file is needed here", at))
            return None
        if exclusion := files.exclusion(path):
            scope.plan.read.add(path)
            scope.plan.refuse(refusal(alias or name, exclusion, at))
            return None
        if is_remote(name):
            return self._remote(scope, at, name, supplies, may_be_folder)
        scope.plan.budget.spend(MISSING_INPUTS)
        subject = f"File/{scope.source if alias else name if posixpath.isabs(name) else path}"
        if files.pin is None and not is_unresolved(name) and lies_outside(files.workspace, path):
            reason = f"{alias or name} lies outside the repository"
            remedy = "audit a git repository or a `--root` that holds both, or exclude this one"
            leave_out(scope, subject, reason, remedy, at, supplies, failed=True)
        elif files.artifact and files.artifact.takes_from_elsewhere(path):
            reason = f"{alias or 'it'} is included from another repository"
            leave_out(scope, subject, reason, "audit that source by itself", at, supplies)
        elif files.pin is None and self.context.options.is_written(path):
            remedy = "audit a checkout that has it"
            leave_out(scope, subject, WRITTEN_AT_DEPLOY_TIME, remedy, at, supplies)
        elif files.pin is None and (why := _excuse(files.workspace, path)):
            scope.plan.read.update([] if alias else [path])
            leave_out(scope, subject, f"{alias or 'it'} {why[0]}", why[1], at, supplies)
        else:
            message = f"{alias or name} does not exist"
            scope.plan.refuse(Unreadable(message, at, _suggestion(files, path)))
        return None

    def find_documents(
        self, scope: Scope, at: Field, supplies: frozenset[str] = NOTHING
    ) -> tuple[Input, list[Document]] | None:
        """A YAML file that changes objects, parsed."""
        found = self.find(scope, at, at.text, supplies)
        documents = None if found is None else documents_of(scope, found)
        return None if found is None or documents is None else (found, documents)

    def _local_file(
        self, scope: Scope, at: Field, path: str, supplies: frozenset[str]
    ) -> Input | None:
        files = scope.files
        if files.pin is not None:
            return Input(files, path)
        real = files.real_path(path)
        scope.plan.read |= {path, real}
        if not scope.relaxed and not is_within(real, files.real_path(scope.folder)):
            reason = (
                "it is outside the folder of the kustomization that names it, so the audit "
                "assumes a build with `--load-restrictor LoadRestrictionsNone`"
            )
            remedy = "move it into that folder, or accept this gap"
            scope.plan.facts.append(Gap(f"File/{path}", reason, remedy, at, NOTHING))
        try:
            # A generator may well take a binary file.
            sealed = seal_of(files.workspace.read(path), may_be_binary=True)
        except SealedError as error:
            sealed = error
        except LimitError as error:
            intact(scope, [error])
            return None
        except InputError as error:
            scope.plan.refuse(Unreadable(f"{path}: {error.message}", at))
            return None
        if sealed:
            leave_out(scope, f"File/{path}", sealed.message, sealed.remedy, at, supplies)
            return None
        return Input(files, real)

    def _remote(
        self, scope: Scope, at: Field, url: str, supplies: frozenset[str], may_be_folder: bool
    ) -> Input | None:
        try:
            return Input(*open_remote(url, at, self.context, may_be_folder))
        except UnavailableError as error:
            subject = f"Remote/{shown(url)}"
            gap = Gap(subject, "", at=at, kinds=supplies, namespace=scope.final_namespace)
            if supplies == PODS_AND_SERVICES:
                gap = remote_gap(subject, url, at, scope.final_namespace)
            scope.plan.facts.append(
                replace(gap, reason=error.reason, remedy=error.remedy, failed=error.failed)
            )
            scope.note_unseen(supplies)
            return None


def leave_out(
    scope: Scope,
    subject: str,
    reason: str,
    remedy: str,
    at: Field,
    kinds: frozenset[str] | None,
    *,
    failed: bool = False,
) -> None:
    """Go on without an input, so that the rest is still audited."""
    scope.plan.facts.append(
        Gap(subject, reason, remedy, at, kinds, scope.final_namespace, failed=failed)
    )
    scope.note_unseen(kinds)


def refuse_under_flux(scope: Scope, at: Field, feature: str) -> None:
    """The audit goes on, since the kustomization is sound in itself."""
    if scope.files.artifact:
        scope.plan.facts.append(Unreadable(f"Flux refuses it: its kustomize runs no {feature}", at))


def documents_of(scope: Scope, found: Input) -> list[Document] | None:
    scope.plan.facts += found.files.misreading(found.path)
    return intact(scope, found.files.parse(found.path))


def intact(scope: Scope, parsed: Parsed) -> list[Document] | None:
    """The documents if all parse. Else the build is refused, unless the file is a template."""
    errors = [item for item in parsed if isinstance(item, InputError)]
    if not errors:
        return [item for item in parsed if isinstance(item, Document)]
    facts = [fact for error in errors for fact in unreadable(error)]
    scope.plan.facts += facts
    scope.plan.refused |= any(isinstance(fact, Unreadable) for fact in facts)
    scope.note_unseen()
    return None


def _is_empty_submodule(files: Files, path: str) -> bool:
    if files.pin is not None or files.is_file(join(path, "kustomization.yaml")):
        return False
    return in_empty_submodule(files.workspace, path)


def _suggestion(files: Files, path: str) -> str:
    names = files.workspace.names(parent(path)) if files.pin is None else []
    close = difflib.get_close_matches(posixpath.basename(path), names, n=1, cutoff=0.8)
    return f"did you mean {close[0]}?" if close else "correct the path, or remove the entry"
