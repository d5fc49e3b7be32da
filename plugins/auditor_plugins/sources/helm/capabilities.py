"""The APIs of add-ons on which a chart makes its own objects depend."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from msgspec import Struct

from auditor_plugins.sources.helm.charts import Layout

_GROUP = rb"(?:[a-z0-9-]+\.)+[a-z]+"
_ASKED = re.compile(rb'"((%b)/v\d\w*(?:/\w+)?)"' % _GROUP)
_WRITTEN = re.compile(rb"apiVersion:[^\n]*?(?<![\w.-])(%b)/v\d" % _GROUP)
# Which of these are served follows from the Kubernetes version.
_BUILT_IN = re.compile(r"(?!gateway\.|autoscaling\.|snapshot\.).*\.k8s\.io")
# A chart that sees one of these takes itself to be on that platform, and changes much else.
_PLATFORM = re.compile(r"(.*\.)?(openshift\.io|gke\.io|google(apis)?\.com|k8s\.aws|azure\.com)")
# A use of the list, with the API that it spells out, or the start of one that it puts together.
_USE = re.compile(
    rb'APIVersions(?<=[."]APIVersions)(\.Has\b)?(?: +"([^"]*)"| +\(printf? +"([^"%]+))?'
)


class AskedApis(Struct, frozen=True):
    """`assumed` are taken to be served. `platforms` are groups that are not."""

    assumed: frozenset[str] = frozenset()
    platforms: frozenset[str] = frozenset()


def asked_apis(layout: Layout) -> AskedApis:
    texts = [file.data for file in layout.templates.values()]
    asking = (text for text in texts if b"APIVersions" in text or b"apiVersions.has" in text)
    asked = {match for text in asking for match in _ASKED.findall(text)}
    written = {group for text in texts for group in _WRITTEN.findall(text)} if asked else set()
    groups = {api.decode(): group.decode() for api, group in asked if group in written}
    custom = {api: group for api, group in groups.items() if not _BUILT_IN.fullmatch(group)}
    platforms = frozenset(filter(_PLATFORM.fullmatch, custom.values()))
    return AskedApis(frozenset(api for api in custom if custom[api] not in platforms), platforms)


@dataclass(frozen=True, eq=False)
class Questions:
    """What the `texts` of a release may ask of the cluster, besides the APIs that are `served`."""

    texts: Collection[bytes]
    served: Collection[str]
    unserved_platforms: Collection[str]

    def asks(self, api: str) -> bool:
        """Whether the release may come out differently once it is told of this API."""
        group = api.partition("/")[0]
        if api in self.served:
            return False
        for has, whole, start in self._uses:
            if not has or whole == api.encode() or (start and api.encode().startswith(start)):
                return True
        is_computed = any(not (whole or start) for _, whole, start in self._uses)
        is_named = is_computed and any(group.encode() in text for text in self.texts)
        return is_named or group in self.unserved_platforms

    @cached_property
    def _uses(self) -> set[tuple[bytes, bytes, bytes]]:
        return {use for text in self.texts for use in _USE.findall(text)}
