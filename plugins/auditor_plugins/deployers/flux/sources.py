"""Where a `sourceRef` leads."""

from collections.abc import Sequence

from auditor.api import Cluster, Field, MayDeploy, Resource, Workspace
from auditor.documents.workspace import is_within, join
from auditor.sources.repositories import OwnRepository
from auditor_plugins.deployers.flux.kinds import BOOTSTRAPPED


class Sources:
    def __init__(
        self,
        cluster: Cluster,
        workspace: Workspace,
        kustomizations: Sequence[Resource],
        releases: Sequence[Resource],
    ) -> None:
        self._cluster = cluster
        self._found: dict[tuple[Resource, object], Resource | None] = {}
        uses = [(owner, owner.spec, "path") for owner in kustomizations]
        uses += [(owner, owner.spec["chart"]["spec"], "chart") for owner in releases]
        self.own = OwnRepository(
            workspace,
            (
                (self.address(owner, spec["sourceRef"]), spec[key].text)
                for owner, spec, key in uses
                if spec["sourceRef"]["kind"].text != "HelmRepository"
            ),
        )

    def find(self, owner: Resource, reference: Field) -> Resource | None:
        if (key := (owner, reference.path)) not in self._found:
            kind, name, namespace = (reference[part].text for part in ("kind", "name", "namespace"))
            self._found[key] = self._cluster.referenced(owner, kind, name, namespace)
        return self._found[key]

    def local_path(self, owner: Resource, reference: Field, path: str) -> str | None:
        """`None` if the source is another repository."""
        if reference["kind"].text == "ExternalArtifact":
            return self._generated_path(reference["name"].text, join(".", path))
        is_own = reference["name"].text == BOOTSTRAPPED or self.own.holds(
            self.address(owner, reference)
        )
        source = self.find(owner, reference)
        pinned = source and any(source.spec["ref"][key] for key in ("tag", "semver", "commit"))
        # The work tree proves nothing about a path that only another revision has.
        return self.own.path(path) if is_own and (self.own.has(path) or not pinned) else None

    def branch(self, owner: Resource, reference: Field) -> str | None:
        """The branch of this repository that a source holds; `None` if it may hold other files."""
        source = self.find(owner, reference)
        if reference["kind"].text != "GitRepository":
            return None
        if source is None:
            return ""
        spec = source.spec
        is_own = self.own.holds(spec["url"].text) and not (
            spec["include"] or spec["recurseSubmodules"]
        )
        return (spec["ref"]["name"] or spec["ref"]["branch"]).text if is_own else None

    def may_deploy(self, owner: Resource, reference: Field, path: Field) -> list[MayDeploy]:
        """What a path may mean here, though it cannot be followed."""
        written, address = join(".", path.text.lstrip("/")), self.address(owner, reference)
        if reference["kind"].text == "HelmRepository":
            return []
        found = self.own.may_deploy(written) if written != "." else []
        if reference["kind"].text == "GitRepository":
            return found
        # An artifact may be pushed from any folder, and is often named after it.
        if written == "." and self.own.shares_owner(address):
            return [MayDeploy("*")]
        name = address.rstrip("/").rpartition("/")[2] if written == "." else written
        return [*found, MayDeploy(name), MayDeploy(f"*/{name}")]

    def _generated_path(self, artifact: str, path: str) -> str | None:
        """Where an ArtifactGenerator copied a folder of the artifact from."""
        for generator in self._cluster.of_kind("ArtifactGenerator", "source.extensions.fluxcd.io"):
            spec = generator.spec
            aliases = {f"@{source['alias'].text}": source for source in spec["sources"]}
            named = (entry for entry in spec["artifacts"] if entry["name"].text == artifact)
            for copy in (copy for entry in named for copy in entry["copy"]):
                alias, _, origin = copy["from"].text.removesuffix("**").partition("/")
                target = join(".", copy["to"].text.partition("/")[2])
                source = aliases.get(alias)
                if source and source["kind"].text != "ExternalArtifact" and is_within(path, target):
                    below = path if target == "." else path.removeprefix(target).lstrip("/")
                    return self.local_path(generator, source, join(".", origin, below))
        return None

    def address(self, owner: Resource, reference: Field) -> str:
        source = self.find(owner, reference)
        return (source and source.spec["url"].text) or reference["name"].text
