"""Traefik: the controller, and its own kinds of route."""

from collections.abc import Iterator

from auditor.api import Cluster, hookimpl
from auditor_plugins.products.traefik.controller import controllers, unread_objects
from auditor_plugins.products.traefik.middlewares import login_services, middlewares
from auditor_plugins.products.traefik.routes import routes


@hookimpl
def cluster_auditor_interpret(cluster: Cluster) -> Iterator[object]:
    yield from controllers(cluster)
    yield from routes(cluster)
    yield from middlewares(cluster)
    yield from login_services(cluster)
    yield from unread_objects(cluster)
