"""An Application, whether written out or made by an ApplicationSet."""

from dataclasses import dataclass

from auditor.api import Field, Gap, Resource


@dataclass(frozen=True, slots=True)
class Application:
    owner: Resource
    name: str
    spec: Field

    @property
    def subject(self) -> str:
        return f"Application/{self.owner.namespace or '-'}/{self.name}"

    @property
    def namespace(self) -> str | None:
        written = self.spec["destination"]["namespace"]
        return None if written.unresolved else written.text or None

    @property
    def sources(self) -> list[Field]:
        return list(self.spec["sources"]) or list(filter(None, [self.spec["source"]]))

    def repository_uses(self) -> list[tuple[str, str]]:
        """Each git address with a path that it is said to hold."""
        references = {source["ref"].text: source["repoURL"].text for source in self.sources}
        uses = [(s["repoURL"].text, s["path"].text) for s in self.sources if not s["chart"].text]
        for source in self.sources:
            for file in source["helm"]["valueFiles"].texts:
                name, _, path = file.partition("/")
                if name.startswith("$") and name[1:] in references:
                    uses.append((references[name[1:]], path))
        return uses

    def gap(self, reason: str, at: Field) -> Gap:
        return Gap(self.subject, reason, at=at, namespace=self.namespace)
