"""A cloud's load balancer and the controller behind it disagree on the PROXY protocol.

A controller that does not expect the header answers 400 to every request, and fails every TLS
handshake. With `use-proxy-protocol`, ingress-nginx closes each connection that lacks the header,
and logs "broken header". So does Envoy Gateway, once a ClientTrafficPolicy turns the protocol on.
So does F5's NGINX Ingress Controller, whose key is `proxy-protocol`. Traefik takes connections
with and without it.

Turn it on at both ends, or at neither. The Service's annotations for AWS, DigitalOcean, Hetzner,
Scaleway, OpenStack, OVHcloud, Linode and Civo are read. Where none shows the cloud, a controller
that needs the header is a note, since another proxy may add it.
"""

from collections.abc import Iterator

from msgspec import Struct

from auditor.api import (
    Assumes,
    Breaks,
    Clients,
    Cluster,
    Doubt,
    Field,
    Finding,
    Gap,
    Label,
    Level,
    NotChecked,
    Resource,
    Stage,
    Unseen,
    rule,
)
from auditor.model.cluster import grouped
from auditor.model.routing import Gateway, GatewayFrontend
from auditor.network.routing.controllers import entrances
from auditor_plugins.products.clouds.prefixes import AWS, BETA, DIGITALOCEAN, HETZNER

_ATTRIBUTE = "proxy_protocol_v2.enabled"


class _Cloud(Struct, frozen=True):
    """How its annotations start, the ends of those that send the header, and a value that does."""

    prefix: str
    switches: tuple[str, ...]
    on: str = "true"


_CLOUDS = (
    _Cloud(AWS, ("proxy-protocol",), "*"),
    _Cloud(DIGITALOCEAN, ("enable-proxy-protocol",)),
    _Cloud(HETZNER, ("uses-proxyprotocol",)),
    _Cloud(f"{BETA}scw-loadbalancer-", ("proxy-protocol-v2", "proxy-protocol-v1")),
    _Cloud("loadbalancer.openstack.org/", ("proxy-protocol",)),
    _Cloud(f"{BETA}ovh-loadbalancer-", ("proxy-protocol",), "v2"),
    _Cloud(f"{BETA}linode-loadbalancer-", ("default-proxy-protocol", "proxy-protocol"), "v2"),
    _Cloud("kubernetes.civo.com/", ("loadbalancer-enable-proxy-protocol",), "send-proxy-v2"),
)
_ON = ("true", "1", "*", "v1", "v2", "send-proxy", "send-proxy-v2")
_OFF = ("", "false", "0", "none")


class _Pair(Struct, frozen=True):
    """A balancer's annotations, and whether `reader` reads the header on the ports in `breaks`."""

    owner: Resource
    annotations: Field
    reader: str
    header: Field
    needs_header: bool
    remedy: str
    breaks: list[Breaks]
    doubts: tuple[Doubt, ...] = ()


@rule("proxy-protocol-mismatch", level=Level.ERROR, family="load-balancer")
def check(cluster: Cluster) -> Iterator[Finding | NotChecked]:
    pairs = [*_of_services(cluster), *_of_gateways(cluster)]
    for pair in pairs:
        sent = _sends(pair.owner, pair.annotations)
        if sent.value and pair.header.value is False:
            yield _unexpected(pair, sent)
        elif sent.value is False and pair.header.value and pair.needs_header:
            yield _lacking(pair, sent)
    judged = {pair.owner for pair in pairs if pair.header}
    exposed = [
        (s.resource, s.outline.annotations) for s in cluster.services_of_type("LoadBalancer")
    ]
    for owner, annotations in dict(exposed + [(p.owner, p.annotations) for p in pairs]).items():
        if owner not in judged and (sent := _sends(owner, annotations)).value:
            gap = Gap(
                owner.id, "the settings of what stands behind it are not known", advisory=True
            )
            yield NotChecked(owner.id, f"whether the PROXY header of {owner} is read", gap, sent)


def _of_services(cluster: Cluster) -> Iterator[_Pair]:
    alike = grouped(entrances(cluster), lambda e: (e.service, e.target.proxy_protocol.value))
    for (service, _), own in alike.items():
        controller, target = own[0].controller, own[0].target
        yield _Pair(
            service.resource,
            service.outline.annotations,
            f"{controller} on {own[0].port}",
            target.proxy_protocol,
            target.needs_header,
            controller.header_remedy,
            [Breaks(each.port, Stage.POD_PORT, Clients.OUTSIDE) for each in own],
        )


def _of_gateways(cluster: Cluster) -> Iterator[_Pair]:
    for each in cluster.facts(GatewayFrontend):
        owner, kind = each.gateway, each.policy_kind
        yield _Pair(
            owner,
            each.annotations,
            "its proxy",
            each.proxy_protocol,
            each.needs_header,
            f"turn the PROXY protocol on in a {kind} for it",
            [Breaks(gateway) for gateway in cluster.facts(Gateway) if gateway.resource is owner],
            (Unseen(f"creates a {kind} for it", kind, owner.namespace, expected=True),),
        )


def _cloud_of(annotations: Field) -> _Cloud | None:
    keys = [str(key) for key, _ in annotations.items()]
    return next((c for c in _CLOUDS if any(key.startswith(c.prefix) for key in keys)), None)


def _sends(owner: Resource, annotations: Field) -> Field:
    """The line that decides it, as true or false; empty if that is not known."""
    cloud = _cloud_of(annotations)
    verdict = (owner.spec["type"] or owner.at).with_value(None if annotations.unresolved else False)
    known = [cloud.prefix + end for end in cloud.switches] if cloud else []
    for key, given in annotations.items():
        if key in known and given.text.lower() in _ON:
            return given.with_value(None if _is_ignored_on_aws(annotations) else True)
        if key in known and given.text.lower() in _OFF:
            verdict = given.with_value(verdict.value)
        elif key == f"{AWS}target-group-attributes" and not given.unresolved:
            is_on = f"{_ATTRIBUTE}=true" in given.text.replace(" ", "")
            verdict = given.with_value(True) if is_on else verdict
        elif _may_ask_for_it(str(key), given):
            return given.with_value(None)
    return verdict


def _is_ignored_on_aws(annotations: Field) -> bool:
    """The older cloud controller adds the header only on a classic balancer that passes TCP."""
    is_http = annotations[f"{AWS}backend-protocol"].text in ("http", "https")
    kind = annotations[f"{AWS}type"].text
    return kind == "nlb" or (is_http and not kind)


def _may_ask_for_it(key: str, value: Field) -> bool:
    """By an annotation for some ports, of another cloud, or with a value that is not known."""
    words = (key + value.text).lower().replace("-", "").replace("_", "")
    return "proxyprotocol" in words or "ppv2" in words or ("attributes" in key and value.unresolved)


def _unexpected(pair: _Pair, switch: Field) -> Finding:
    return Finding(
        f"the load balancer of {pair.owner} sends the PROXY header, "
        f"but {pair.reader} does not read it",
        at=Label(switch, "turns it on"),
        related=[Label(pair.header, "does not turn it on")],
        help=f"{pair.remedy}, or remove the annotation",
        unless=[Assumes("that cloud runs the balancer"), *pair.doubts],
        breaks=pair.breaks,
    )


def _lacking(pair: _Pair, switch: Field) -> Finding:
    cloud, remedy = _cloud_of(pair.annotations), "have the balancer send it"
    if cloud:
        remedy = f'annotate the Service with `{cloud.prefix}{cloud.switches[0]}: "{cloud.on}"`'
    return Finding(
        f"the load balancer of {pair.owner} is not told to send the PROXY header, "
        f"but {pair.reader} needs it",
        at=Label(pair.header, "refuses connections without it"),
        related=[Label(switch, "does not turn it on")],
        help=f"{remedy}, or turn this off",
        unless=[Unseen("adds the header", expected=cloud is not None)],
        breaks=pair.breaks,
    )
