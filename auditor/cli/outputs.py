"""The files of `--output`, and what they may replace."""

import re
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from auditor.documents.encodings import decode
from auditor.engine.errors import suggestion
from auditor.engine.project.config import CONFIG_NAME
from auditor.external.files import Destination, is_same_file
from auditor.findings.report import Format
from auditor.report import BUILT_IN
from auditor.sources.units import UsageError

_SUFFIX_FORMATS = {".sarif": "sarif", ".json": "json", ".md": "markdown", ".xml": "junit"}
_MANIFEST_OR_BASELINE = r"""\bapiVersion["']?\s*:|"baseline":\s*\["""


class Output(Struct, frozen=True):
    format: Format
    path: Path

    def destination(self, flags: Namespace, audited: Sequence[str] = ()) -> Destination:
        from auditor.report.signatures import is_report

        def may_replace(content: bytes) -> bool:
            if is_report(content):
                return True
            inputs = list(map(Path, getattr(flags, "paths", ())))
            if content.strip():
                # Nothing shows whether a file is a report in a plugin's format.
                is_known = re.search(_MANIFEST_OR_BASELINE, decode(content))
                if self.format.name in BUILT_IN or is_known:
                    return False
                inputs += map(Path, audited)
            return not any(is_same_file(self.path, path) for path in inputs)

        return Destination(self.path, may_replace, "it is not an earlier report")


def outputs_of(flags: Namespace, formats: Mapping[str, Format]) -> list[Output]:
    """Raises `UsageError`."""
    return [_output(argument, flags.format, formats) for argument in flags.output]


def check_outputs(outputs: Sequence[Output], flags: Namespace) -> None:
    """Raises `UsageError` unless each has a file of its own, which it may replace."""
    taken = list(_settings(flags))
    for output in outputs:
        path, destination = output.path, output.destination(flags)
        if destination.is_stream:
            continue
        if path.name == CONFIG_NAME:
            raise UsageError(f"--output {path}: that is the name of the config file")
        for flag, other in taken:
            if is_same_file(path, other):
                raise UsageError(f"--output {path}: it is also the file of {flag} {other}")
        taken.append(("--output", path))
        try:
            destination.check()
        except OSError as error:
            raise UsageError(f"--output {path}: {destination.explain(error)}") from error


def _output(argument: str, chosen: str | None, formats: Mapping[str, Format]) -> Output:
    name, equals, file = argument.partition("=")
    if not equals:
        file = argument
        name = chosen or _SUFFIX_FORMATS.get(Path(file).suffix.lower(), "text")
    if name not in formats:
        raise UsageError(f"--output {argument}: unknown format `{name}`{suggestion(name, formats)}")
    if not file or Path(file).is_dir():
        raise UsageError(f"--output {argument}: a file name is needed")
    return Output(formats[name], Path(file))


def _settings(flags: Namespace) -> Iterator[tuple[str, Path]]:
    """The files that flags name. They are kept even while they are empty or missing."""
    named = (("--config", flags.config), ("--baseline", flags.baseline))
    yield from ((flag, path) for flag, path in named if path)
    yield from (("--values", Path(name)) for name in flags.values)
    yield from (("--extra-vars", Path(each[1:])) for each in flags.extra_vars if each[:1] == "@")
