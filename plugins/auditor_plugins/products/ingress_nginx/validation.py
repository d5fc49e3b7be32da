"""The paths and annotations that ingress-nginx turns down, by its version and its ConfigMap."""

import re
from collections.abc import Iterator

from auditor.api import Cluster, Container, Field, Resource, Version
from auditor.documents.fields import is_true
from auditor.model.invocation import Invocation
from auditor.model.routing import Refusal
from auditor_plugins.products.ingress_nginx import versions

_SNIPPETS = ("auth", "configuration", "modsecurity", "server", "stream")
PREFIX = "nginx.ingress.kubernetes.io/"


def objections(cluster: Cluster, invocation: Invocation, options: Field) -> Iterator[Refusal]:
    controller, container = invocation.workload, invocation.container
    version = container.version
    if version is None:
        return
    strict = _strict_paths(version, container, options)
    has_webhook = invocation.flag("validating-webhook") is not None
    ban = _snippet_ban(version, invocation, options, has_webhook)
    for ingress in cluster.of_kind("Ingress", "networking.k8s.io"):
        if strict and (path := next(_special_paths(ingress, version), None)):
            cause = f"path `{path['path'].text}` cannot have pathType {path['pathType'].text}"
            remedy = "use `pathType: ImplementationSpecific`"
            yield Refusal(controller, ingress, path["pathType"], cause, remedy, strict, has_webhook)
        snippets = (ingress.annotation(f"{PREFIX}{name}-snippet") for name in _SNIPPETS)
        if ban and (snippet := next((each for each in snippets if each.text), None)):
            needed, setting, enforced = ban
            cause = f"`{snippet.key.text}` needs `{needed}`"
            remedy = f"do without the snippet, or put `{needed}` in the controller's ConfigMap"
            yield Refusal(controller, ingress, snippet.key, cause, remedy, setting, enforced)


def _strict_paths(version: Version, container: Container, options: Field) -> Field | None:
    """The line that turns the check on."""
    switch = options["strict-validate-path-type"]
    if switch:
        is_on = versions.STRICT_PATHS_OPTION.holds_in(version) and is_true(switch)
        return switch if is_on else None
    return container.image if versions.STRICT_PATHS_BY_DEFAULT.holds_in(version) else None


def _special_paths(ingress: Resource, version: Version) -> Iterator[Field]:
    with_dots = versions.DOTS_IN_PATHS, versions.DOTS_IN_PATHS_BACKPORTED
    takes_dots = any(behaviour.holds_in(version) for behaviour in with_dots)
    plain = r"/[A-Za-z0-9_./-]*" if takes_dots else r"/[A-Za-z0-9_/-]*"
    for entry in (entry for rule in ingress.spec["rules"] for entry in rule["http"]["paths"]):
        path = entry["path"]
        is_literal = entry["pathType"].text in ("Exact", "Prefix") and not path.unresolved
        if is_literal and path.text.startswith("/") and not re.fullmatch(plain, path.text):
            yield entry


def _snippet_ban(
    version: Version, invocation: Invocation, options: Field, has_webhook: bool
) -> tuple[str, Field, bool] | None:
    """The option that snippets lack, the line that stands in its place, and whether it is enforced.

    Too high a risk makes the controller drop the Ingress. If snippets are merely not allowed, only
    the webhook refuses it; the controller serves it without them.
    """
    allow, risk = options["allow-snippet-annotations"], options["annotations-risk-level"]
    if allow.unresolved or risk.unresolved or invocation.flag("annotations-prefix"):
        return None
    limit = versions.RISK_LEVEL_OPTION if risk else versions.RISK_LIMITED_BY_DEFAULT
    is_too_risky = limit.holds_in(version) and risk.text.lower() != "critical"
    if not is_true(allow) and (allow or versions.SNIPPETS_OFF_BY_DEFAULT.holds_in(version)):
        enforced = has_webhook or is_too_risky
        return 'allow-snippet-annotations: "true"', allow or invocation.container.image, enforced
    if is_too_risky:
        return "annotations-risk-level: Critical", risk or invocation.container.image, True
    return None
