"""ufw's default policy for forwarded packets."""

import re
from collections.abc import Iterator
from functools import partial

from auditor.api import Field, Gap, Includes, LoadContext, Tree, Unit, settings
from auditor_plugins.nodes.paths import node_name

_DEFAULTS = "default/ufw"
_POLICY = re.compile(r"""^DEFAULT_FORWARD_POLICY=["']?(\w+)""", re.MULTILINE)
_ENABLED = re.compile(r"""^ENABLED=["']?yes""", re.MULTILINE | re.IGNORECASE)
_OWN_ACCEPT = re.compile(r"^-A ufw-\w+-forward\b.* -[sdio] .*-j ACCEPT", re.MULTILINE)


def discover(tree: Tree) -> Iterator[Unit]:
    for path in tree.files:
        if f"/{path}".endswith(f"/{_DEFAULTS}"):
            folder = f"{path.removesuffix(_DEFAULTS)}ufw/"
            others = [other for other in tree.files if other.startswith(folder)]
            tree.take([path, *others])
            yield Unit("ufw", path, partial(_load, path, others))


def _load(path: str, others: list[str], context: LoadContext) -> Iterator[object]:
    yield Includes(frozenset(others))
    source = context.workspace.read(path)
    policy = _POLICY.search(source.text)
    if policy is None:
        return
    at = Field.at(source.span(*policy.span(1)), "DEFAULT_FORWARD_POLICY")
    texts = [context.workspace.read(other).text for other in others]
    drops = policy[1] != "ACCEPT" and any(map(_ENABLED.search, texts))
    if drops and any(map(_OWN_ACCEPT.search, texts)):
        yield Gap(
            f"File/{path}", "ufw's own forward rules are not evaluated", at=at, kinds=frozenset()
        )
    else:
        yield settings.FIREWALL_DROPS_FORWARD.claim(drops, at, "ufw", node=node_name(path))
