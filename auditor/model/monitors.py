"""What is to be scraped for metrics, and by whom."""

from auditor.documents.fields import Field
from auditor.model.resources import Resource
from auditor.records import record


@record(eq=False)
class ScrapedPort:
    """A port of the Service, or with `on_pod` one that a container declares."""

    at: Field
    on_pod: bool
    by_number: bool


@record(eq=False)
class Monitor:
    """Picks objects of the kind `selects` by their labels. A namespace of `None` may be any."""

    resource: Resource
    selects: str
    selector: Field
    namespaces: tuple[str | None, ...]
    namespaces_at: Field
    ports: tuple[ScrapedPort, ...]

    def __str__(self) -> str:
        return str(self.resource)


@record(eq=False)
class Scraper:
    """Which monitors of one `kind` a server picks up.

    Without a `selector` it takes none; without a `namespace_selector`, those of its own namespace.
    """

    resource: Resource
    kind: str
    selector: Field
    namespace_selector: Field
