"""Lays a cluster's files over saved `kubectl get` output, which says what else runs there."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from auditor.documents.fields import Field
from auditor.engine.loading.loader import Loaded
from auditor.model.cluster import grouped
from auditor.model.conventions import RELEASE_LABELS
from auditor.model.endpoints import service_name
from auditor.model.gaps import Gap
from auditor.model.resources import Resource, may_share_namespace
from auditor.model.rulesets import Ruleset
from auditor.model.snapshots import Census, Replaced

# Every cluster has these, so a listing that holds both was not narrowed to some application.
_LANDMARKS = {"Namespace/-/kube-system", "Service/default/kubernetes"}


class Snapshot:
    def __init__(self, units: Sequence[Loaded]) -> None:
        saved = [loaded for loaded in units if _is_snapshot(loaded)]
        self._running = [item for loaded in saved for item in loaded.resources]
        self._written = [item for u in units if u not in saved for item in u.resources]
        is_whole = {item.id for item in self._running} >= _LANDMARKS
        self._kinds = frozenset(item.kind for item in self._running if is_whole)
        self._makers = grouped(_makers(self._running), lambda maker: maker[0])

    def under(self, facts: list[object]) -> list[object]:
        """The cluster's facts, as they will be once its files are applied."""
        facts = [*self.closing_gaps(facts), *([Census(self._kinds)] if self._kinds else [])]
        # Nodes' rules are compared with what ran when they were saved.
        if any(type(fact) is Ruleset and not fact.at_boot for fact in facts):
            return facts
        replaced = list(self._replaced())
        gone = {*(each.running for each in replaced), *self._outdated(replaced)}
        return [*(f for f in facts if type(f) is not Resource or f not in gone), *replaced]

    def closing_gaps(self, facts: list[object]) -> list[object]:
        return [self._closed(fact) if type(fact) is Gap else fact for fact in facts]

    def _closed(self, gap: Gap) -> Gap:
        """A release or an operator's resource of which nothing runs may be new, and stays open."""
        makers = self._makers.get(gap.subject.rpartition("/")[2], ())
        runs = any(may_share_namespace(namespace, gap.namespace) for _, namespace in makers)
        is_open = gap.failed or gap.hides_values or not (gap.install or gap.labels or gap.names)
        if is_open or gap.shown or not (runs and "Pod" in self._kinds):
            return gap
        reason = f"{gap.reason}, so what it runs is taken from the snapshot"
        return replace(gap, reason=reason, shown=self._kinds, advisory=True)

    def _replaced(self) -> Iterator[Replaced]:
        by_name = grouped(self._running, lambda item: (item.kind, item.name))
        for item in self._written:
            alike = by_name.get((item.kind, item.name), ())
            twins = [each for each in alike if may_share_namespace(each.namespace, item.namespace)]
            # A Node that the repository mentions still has the labels that it runs with.
            if len(twins) == 1 and item.kind != "Node" and not item.observed:
                yield Replaced(twins[0], item)

    def _outdated(self, replaced: list[Replaced]) -> Iterator[Resource]:
        """The pods and endpoints that controllers will replace."""
        same = {each.by for each in replaced if _wiring(each.by) == _wiring(each.running)}
        edited = [each.running for each in replaced if each.by not in same]
        changed = [*edited, *(item for item in self._written if item not in same)]
        templates = [item for item in changed if item.spec["template"]]
        stale = {
            (item.namespace, item.name)
            for item in self._running
            if item.kind == "Service"
            if item in edited or any(_selects(item, item.spec["selector"], t) for t in templates)
        }
        for item in self._running:
            if item.kind in ("Endpoints", "EndpointSlice"):
                if (item.namespace, service_name(item)) in stale and not _is_hand_written(item):
                    yield item
            elif item.kind == "Pod" and any(
                _selects(owner, owner.spec["selector"]["matchLabels"], item) for owner in edited
            ):
                yield item


def _is_snapshot(loaded: Loaded) -> bool:
    """A single object that was read back is more likely an export that is applied again."""
    resources = loaded.resources
    return loaded.is_file and len(resources) > 1 and all(item.observed for item in resources)


def _is_hand_written(endpoints: Resource) -> bool:
    listed = (*endpoints.root["endpoints"], *endpoints.root["subsets"][0]["addresses"])
    return any(not (entry["targetRef"] or entry["nodeName"]) for entry in listed)


def _makers(running: Sequence[Resource]) -> set[tuple[str, str | None]]:
    """The name and namespace of each release and owner."""
    return {
        (name.text, item.namespace)
        for item in running
        for name in (
            *(item.metadata["labels"][key] for key in RELEASE_LABELS),
            *(owner["name"] for owner in item.metadata["ownerReferences"]),
        )
        if name
    }


def _labels(item: Resource) -> Field:
    return (item.spec["template"] or item.root)["metadata"]["labels"]


def _selects(owner: Resource, selector: Field, pods: Resource) -> bool:
    if not (selector and may_share_namespace(owner.namespace, pods.namespace)):
        return False
    return all(_labels(pods)[key].text == value.text for key, value in selector.items())


def _wiring(item: Resource) -> object:
    """What decides a Service's endpoints, with the API server's defaults filled in."""
    pod = item.spec["template"]["spec"]
    ports = [*item.spec["ports"], *(port for each in pod["containers"] for port in each["ports"])]
    numbers = {
        (
            port["name"].text,
            (port["containerPort"] or port["targetPort"] or port["port"]).text,
            port["protocol"].text or "TCP",
        )
        for port in ports
    }
    labels = item.spec["template"]["metadata"]["labels"] or item.spec["selector"]
    return numbers, labels.value, pod["nodeSelector"].value, pod["hostNetwork"].value is True
