"""What the API server refuses although it fits the schema."""

from typing import TYPE_CHECKING

from auditor.facades import export_lazily

if TYPE_CHECKING:
    from auditor.network.admission.endpoints import endpoint_refusals
    from auditor.network.admission.ingresses import ingress_refusals
    from auditor.network.admission.names import name_refusals
    from auditor.network.admission.policies import policy_refusals
    from auditor.network.admission.services import service_refusals
    from auditor.network.admission.values import Refusal
    from auditor.network.admission.workloads import workload_refusals

__all__ = [
    "Refusal",
    "endpoint_refusals",
    "ingress_refusals",
    "name_refusals",
    "policy_refusals",
    "service_refusals",
    "workload_refusals",
]

export_lazily(__name__)
