"""The commands and their flags."""

import argparse
from collections.abc import Collection
from pathlib import Path

from auditor import __version__
from auditor.findings.finding import Level
from auditor.model.versions import Version


def build_parser(formats: Collection[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cluster-auditor",
        description="Finds the Kubernetes faults that lie between files.",
        epilog="Exit codes: 0 nothing at or above --fail-on, 1 findings, 2 an incomplete audit.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    check = command("check", "audit manifests, charts, kustomizations and inventories")
    _add_report_flags(check, formats)
    _add_input_flags(check)

    explain = command("explain", "describe a rule, or list them all")
    explain.add_argument("rule", nargs="?", metavar="RULE", help="a rule id or a family")

    clusters = command("clusters", "show what was found, how it was grouped, what is not checked")
    clusters.add_argument("--format", choices=("text", "json"), default="text")
    clusters.add_argument(
        "--write-config",
        action="store_true",
        help="write this grouping to a new cluster-auditor.toml in the root",
    )
    _add_input_flags(clusters)
    return parser


def _add_report_flags(parser: argparse.ArgumentParser, formats: Collection[str]) -> None:
    add = parser.add_argument_group("report").add_argument
    add("--format", choices=list(formats), help="default: text")
    add(
        "--output",
        action="append",
        default=[],
        metavar="[FORMAT=]FILE",
        help="write a report to a file; repeatable; text stays on the terminal",
    )
    for flag, text in (("--select", "run only these"), ("--ignore", "do not run these")):
        summary = f"{text} rule ids or families, separated by commas"
        add(flag, type=_names, action="extend", default=[], metavar="RULES", help=summary)
    add(
        "--fail-on",
        choices=[*map(str, reversed(Level)), "never"],
        default="warning",
        help="the lowest level that gives exit code 1; default: warning",
    )
    add("--strict", action="store_true", help="also fail on gaps that the config does not accept")


def _add_input_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files or folders, or - for stdin; default: ."
    )
    add = parser.add_argument_group("input").add_argument
    add("--config", type=Path, metavar="FILE", help="default: the nearest cluster-auditor.toml")
    add("--root", type=Path, metavar="DIR", help="the folder that context is taken from")
    add("--cluster", action="append", default=[], metavar="NAME", help="audit only this cluster")
    add("--fetch", action="store_true", help="allow pulling remote charts and bases into the cache")
    for product in ("kubernetes", "kubespray", "metallb"):
        summary = "default: read from the input, else the newest known"
        add(f"--{product}-version", type=_version, metavar="V", help=summary)

    add = parser.add_argument_group("as in Helm, for the one chart in PATH").add_argument
    add("-f", "--values", type=_names, action="extend", default=[], metavar="FILE")
    add("--set", action="append", default=[], metavar="KEY=VALUE")
    add("-n", "--namespace", default="")
    add("--release-name", default="", metavar="NAME")

    add = parser.add_argument_group("kubespray").add_argument
    add("--kubespray", type=Path, metavar="DIR", help="a checkout whose defaults are used")
    add("-e", "--extra-vars", action="append", default=[], metavar="VARS", help="as in Ansible")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _version(text: str) -> Version:
    version = Version.parse(text)
    if version is None:
        raise argparse.ArgumentTypeError(f"{text!r} is not a version such as 1.33 or v2.28.1")
    return version
