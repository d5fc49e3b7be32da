"""What one bundle installs on one cluster: a chart, a kustomization, both, or plain files."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from posixpath import basename, relpath

from msgspec import Struct

from auditor.api import (
    Accounts,
    ChartReference,
    Field,
    FilesReference,
    FolderReference,
    Gap,
    Includes,
    LoadContext,
    MayDeploy,
    Reference,
    RemoteChart,
    Resource,
    Unit,
    install,
)
from auditor.documents.fields import descend
from auditor.documents.workspace import is_within, join
from auditor.model.appliers import HELM
from auditor.model.gaps import Unreadable
from auditor.sources.charts import remote_chart
from auditor.sources.deployers import LeavesOut
from auditor.sources.paths import misspelt_path
from auditor_plugins.deployers.fleet.bundles import Bundle
from auditor_plugins.deployers.fleet.clusters import Cluster
from auditor_plugins.deployers.fleet.patching import patched, post_rendered

Step = Callable[[Sequence[object], LoadContext], Sequence[object]]


class Deployment(Struct, frozen=True, eq=False):
    """`layers` are the bundle's options, then its customizations. `doubtful` ones may apply."""

    bundle: Bundle
    cluster: Cluster
    layers: Sequence[Field]
    doubtful: Sequence[Field]
    target_namespace: str

    def option(self, *keys: str) -> Field:
        written = [descend(layer, keys) for layer in self.layers]
        return next((field for field in reversed(written) if field.text), written[0])

    @property
    def overlays(self) -> list[str]:
        return [name for layer in self.layers for name in layer["yaml"]["overlays"].texts]

    @property
    def forced(self) -> str:
        return self.target_namespace or self.option("namespace").text

    @property
    def namespace(self) -> str:
        return self.forced or self.option("defaultNamespace").text or "default"

    def unit(self) -> Unit:
        bundle, directory = self.bundle, self.option("kustomize", "dir")
        folder = join(bundle.folder, directory.text.lstrip("/"))
        built = FolderReference(folder, recurse=False, origin=directory or bundle.origin)
        is_built = bundle.workspace.is_file(join(folder, "kustomization.yaml"))
        if chart := self._chart():
            release, more = self._release(chart, is_built)
            step = partial(post_rendered, built, bundle.subject, self.namespace)
            return self._install(release, more, [step] if is_built else [])
        return self._install(built, [], []) if is_built else self._install(*self._plain_files())

    def _install(self, what: Reference, more: Sequence[object], steps: Sequence[Step]) -> Unit:
        more = [*more, *self._doubts(isinstance(what, ChartReference))]

        def applied(facts: Sequence[object], context: LoadContext) -> Iterator[object]:
            for step in steps:
                facts = step(facts, context)
            for fact in (*facts, *more):
                if isinstance(fact, Resource):
                    placed = fact.in_namespace(self.forced or fact.namespace or self.namespace)
                    yield placed.in_unit("", "")  # a bundle is one release, whatever its folders
                else:
                    yield fact

        return install(
            "Fleet bundle",
            self.bundle.path,
            self.bundle.folder,
            what,
            environment=self.cluster.title,
            accounts_for=Accounts.FOLDERS,
            applier=HELM,
            changes=applied,
            inputs=[self.layers, self.forced, more],
        )

    def _doubts(self, is_chart: bool) -> Iterator[object]:
        keys = ("yaml", "kustomize", "namespace", "defaultNamespace", "doNotDeploy")
        adding = [entry for entry in self.doubtful if any(entry[key] for key in keys)]
        if adding or (is_chart and any(entry["helm"] for entry in self.doubtful)):
            reason = "which customization applies depends on labels that the input does not show"
            remedy = "add Fleet's Cluster objects, with their labels"
            at, kinds = self.doubtful[0], None if adding else frozenset[str]()
            # A cluster without a name only stands for others, in which each customization is seen.
            subject, listed = self.bundle.subject, bool(self.cluster.name)
            yield Gap(subject, reason, remedy, at, kinds, self.namespace, listed=listed)
            yield MayDeploy(self.bundle.folder)

    def _chart(self) -> str | RemoteChart:
        workspace = self.bundle.workspace
        name, repository = self.option("helm", "chart").text, self.option("helm", "repo").text
        path = join(self.bundle.folder, name.lstrip("/"))
        if not repository and (
            workspace.is_file(join(path, "Chart.yaml")) or (name and workspace.is_file(path))
        ):
            return workspace.real_path(path)
        if repository or ":" in name or name.startswith("github.com/"):
            return remote_chart(repository, name, self.option("helm", "version").text)
        # Fleet takes a folder without a Chart.yaml for plain files.
        return path if name and not workspace.is_folder(path) else ""

    def _release(
        self, chart: str | RemoteChart, is_patched: bool
    ) -> tuple[ChartReference, list[object]]:
        bundle, values, more = self.bundle, list[str | Field](), list[object]()
        is_hidden = any(entry["helm"] for entry in self.doubtful)
        for layer in self.layers:
            helm = layer["helm"]
            values += [helm["values"]] if isinstance(helm["values"].value, dict) else []
            # Fleet reads the bundle's own values files only beside a `chart` or a `repo`.
            is_read = layer is not bundle.options or helm["chart"].text or helm["repo"].text
            for entry in helm["valuesFiles"] if is_read else ():
                if bundle.workspace.is_file(path := join(bundle.folder, entry.text.lstrip("/"))):
                    values.append(path)
                else:
                    more += misspelt_path(path, entry, bundle.workspace)
                    is_hidden = True
            is_hidden = is_hidden or bool(helm["valuesFrom"].value or helm["templateValues"].value)
        reference = ChartReference(
            chart,
            release=self.option("helm", "releaseName").text or bundle.options["name"].text,
            namespace=self.namespace,
            values=tuple(values),
            origin=self.option("helm", "chart") or self.option("helm", "repo") or bundle.origin,
            subject=bundle.subject,
            version=self.option("helm", "version"),
            deployed=True,
            patched=is_patched,
            hides_values=is_hidden,
            skip_schema=self.option("helm", "skipSchemaValidation").value is True,
        )
        return reference, more

    def _plain_files(self) -> tuple[FilesReference, list[object], list[Step]]:
        """An overlay's file replaces the one of its name, and `x_patch.yaml` patches `x.yaml`."""
        bundle, more = self.bundle, list[object]()
        packed = {
            relpath(path, bundle.folder): path for path, stays in bundle.files.items() if stays
        }
        files = {name: path for name, path in packed.items() if not name.startswith("overlays/")}
        patches: list[Step] = []
        for prefix in (f"overlays/{overlay}/" for overlay in self.overlays):
            own = {n.removeprefix(prefix): p for n, p in packed.items() if n.startswith(prefix)}
            files |= {name: path for name, path in own.items() if "_patch." not in basename(name)}
            for name, path in own.items():
                if "_patch." in basename(name):
                    more.append(Includes(frozenset({path})))
                    if target := files.get(".".join(name.rsplit("_patch.", 1))):
                        patches.append(partial(patched, target, path))
                    else:
                        at = Field.at(bundle.workspace.read(path).start(), "file")
                        more.append(Unreadable("Fleet finds no file for this patch", at))
        # A file that an overlay replaces is accounted for too.
        more.append(Includes(frozenset(p for n, p in packed.items() if n in files)))
        reference = FilesReference(tuple(files.values()), self.namespace, bundle.origin)
        return reference, more, patches


def left_out(bundle: Bundle, deployments: Sequence[Deployment]) -> Iterator[LeavesOut]:
    """Read as plain files, the overlays of other clusters would land on these."""
    ignored = (path for path, is_packed in bundle.files.items() if not is_packed)
    yield LeavesOut(frozenset(ignored), f"a `.fleetignore` of {bundle.folder} leaves it out")
    top = join(bundle.folder, "overlays")
    taken = {join(top, name) for deployment in deployments for name in deployment.overlays}
    for folder in {join(top, name) for name in bundle.workspace.names(top)} - taken:
        paths = frozenset(path for path in bundle.files if is_within(path, folder))
        yield LeavesOut(paths, f"Fleet gives {folder} to no cluster that the input shows")
