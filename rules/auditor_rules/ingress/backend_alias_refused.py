"""A route's backend is an ExternalName Service, which its Traefik is not allowed to follow.

Traefik drops the router, so the host answers 404, and logs "externalName services not allowed".

Set `allowExternalNameServices=true` on the provider that reads the route:
`--providers.kubernetesingress` for an Ingress, `--providers.kubernetescrd` for an IngressRoute.
"""

from collections.abc import Iterator

from auditor.api import Cluster, Finding, Label, Level, rule
from auditor.network.routing.refusals import refused_aliases


@rule("backend-alias-refused", level=Level.ERROR)
def check(cluster: Cluster) -> Iterator[Finding]:
    for path, controller in refused_aliases(cluster):
        name = path.backend.name
        yield Finding(
            f"{controller} drops {path.route}: Service `{name.text}` is an ExternalName",
            at=Label(name, "an ExternalName"),
            related=[Label(controller.at, "`allowExternalNameServices` is not on")],
            help="allow ExternalName Services for this provider",
        )
