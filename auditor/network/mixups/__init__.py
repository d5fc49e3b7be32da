"""References that resolve, but to other pods, another protocol or another name than was meant."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.network.mixups.jobs import joins_endpoints
    from auditor.network.mixups.node_names import misnamed_proxies
    from auditor.network.mixups.pods import wrong_pods
    from auditor.network.mixups.schemes import PROTOCOL_ANNOTATION, scheme_mismatches

__all__ = [
    "PROTOCOL_ANNOTATION",
    "joins_endpoints",
    "misnamed_proxies",
    "scheme_mismatches",
    "wrong_pods",
]

export_lazily(__name__)
