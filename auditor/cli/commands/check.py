"""The `check` command."""

from argparse import ArgumentParser, Namespace

from auditor.cli.arguments import add_input_flags, add_paths, add_report_flags
from auditor.cli.reporting import publish
from auditor.cli.requests import build_request
from auditor.engine.audit import audit
from auditor.engine.registry import Registry

SUMMARY = "audit manifests, charts, kustomizations, inventories and node dumps"


def add_arguments(parser: ArgumentParser, registry: Registry) -> None:
    add_paths(parser)
    add_report_flags(parser, registry.formats)
    add_input_flags(parser)


def run(flags: Namespace, registry: Registry) -> int:
    return publish(flags, registry, lambda: audit(build_request(flags), registry))
