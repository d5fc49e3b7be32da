"""What a rendered document came from."""

from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from auditor.api import parse
from auditor.documents.fields import Document, FieldPath
from auditor.external.errors import IncompleteError
from auditor_plugins.sources.helm.blame.feeds import Feeds
from auditor_plugins.sources.helm.blame.markers import Templates
from auditor_plugins.sources.helm.release import Release

_SECRET_PARTS = (("data",), ("stringData",))


class Origins:
    """What the locators of one release share. Nothing is computed until a finding asks."""

    def __init__(self, release: Release, report: Callable[[IncompleteError], None]) -> None:
        self.release = release
        self.templates = Templates(release)
        self.feeds = Feeds(release)
        self.failure: IncompleteError | None = None
        self._report = report

    def give_up(self, error: IncompleteError) -> None:
        """Helm is not tried again for this release, since each stall would take its full time."""
        self.failure = error
        self._report(error)

    @cached_property
    def without_definitions(self) -> "Origins":
        return Origins(self.release.without_definitions(), self._report)

    @cached_property
    def verbatim(self) -> list[Document]:
        """Documents that a template copies from the chart's other files."""
        files = self.release.emitted_files.values()
        return [item for file in files for item in parse(file.source) if isinstance(item, Document)]


class Rendered(Struct, frozen=True, eq=False):
    """`document` is part of `text`, which template `label` wrote."""

    origins: Origins
    label: str
    text: str
    document: Document

    def is_secret(self, path: FieldPath) -> bool:
        """A report quotes the lines it blames, and cannot tell that one of them feeds a Secret."""
        return self.document.root["kind"].text == "Secret" and path[:1] in _SECRET_PARTS
