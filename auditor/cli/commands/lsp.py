"""The `lsp` command."""

from argparse import ArgumentParser, Namespace

from auditor.engine.registry import Registry

SUMMARY = "serve findings to an editor, by the Language Server Protocol"


def add_arguments(parser: ArgumentParser, _registry: Registry) -> None:
    parser.add_argument(
        "--stdio", action="store_true", help="talk on standard input and output (the default)"
    )


def run(_flags: Namespace, registry: Registry) -> int:
    # pygls takes longer to import than most audits take to run.
    from auditor.lsp.server import serve

    return serve(registry)
