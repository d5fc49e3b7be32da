"""Runs `helm template` on a private copy, through the cache."""

import json
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from auditor.documents.source import decode
from auditor.external.allowance import Allowance
from auditor.external.cache import Cache, digest
from auditor.external.programs import Program
from auditor.records import record
from auditor_plugins.helm.steady import steady

NOT_STARTED = "Helm could not be run on a copy of it"

_SECTION = "helm-renders-1"  # the number changes with the way that a job is run
_HEADER = re.compile(r"^---\n# Source: (.+)\n", re.MULTILINE)
_UNPARSABLE = "templates/cluster-auditor-raw.yaml"


@dataclass(frozen=True)
class Output:
    """`error` is empty on success. It may quote secret values, and is never shown as it is."""

    text: str
    error: str
    stopped: bool = False
    past_limit: bool = False

    @cached_property
    def parts(self) -> list[tuple[str, str]]:
        """Each piece of output, after Helm's name for the file that wrote it."""
        pieces = _HEADER.split(self.text)
        return list(zip(pieces[1::2], pieces[2::2], strict=True))


@record
class Job:
    """All that decides a render. `files` are the chart's, and `values` those given with `-f`."""

    helm: Program
    cache: Cache
    files: Mapping[str, bytes]
    values: tuple[bytes, ...]
    arguments: tuple[str, ...]

    def with_files(self, files: Mapping[str, bytes]) -> "Job":
        return replace(self, files={**self.files, **files})

    def with_arguments(self, *arguments: str) -> "Job":
        return replace(self, arguments=(*self.arguments, *arguments))

    def raw(self) -> "Job":
        """A job that prints what each template wrote, whole and whether or not it is YAML.

        `--debug` does that once any file fails to parse, so one such file is added.
        """
        return self.with_files({_UNPARSABLE: b"]"}).with_arguments("--debug")

    def run(self) -> Output:
        contents = (part for name in sorted(self.files) for part in (name, self.files[name]))
        key = digest(
            self.helm.identity, digest(*self.arguments), digest(*self.values), digest(*contents)
        )
        if cached := self.cache.get(_SECTION, key):
            return Output(*json.loads(cached))
        try:
            output = self._run_helm()
        except (OSError, ValueError) as error:  # a full disk, or a name that no file may have
            cause = getattr(error, "strerror", None) or "a name holds a character it may not"
            return Output("", f"{NOT_STARTED}: {cause.lower()}")
        # A timeout or a killed process says nothing about the next run.
        if not output.error or output.error.startswith("Error: "):
            self.cache.put(_SECTION, key, json.dumps([output.text, output.error]).encode())
        return output

    def _run_helm(self) -> Output:
        values = {f"values-{index}.yaml": data for index, data in enumerate(self.values)}
        copy = {
            f"chart/{name}": steady(data) if "templates" in name.split("/") else data
            for name, data in self.files.items()
        }
        with tempfile.TemporaryDirectory(prefix="cluster-auditor-") as scratch:
            for name, data in (copy | values).items():
                path = Path(scratch, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            flags = [f"--values={name}" for name in values]
            allowance = Allowance.for_rendering(sum(map(len, (copy | values).values())))
            outcome = self.helm.run(
                ["template", *self.arguments, *flags, "./chart"],
                Path(scratch),
                seconds=allowance.clock_seconds,
                allowance=allowance,
            )
        if outcome.succeeded:
            return Output(decode(outcome.stdout), "")
        # Warnings and debug lines come before the error.
        start = re.search(r"^Error: ", outcome.stderr, re.MULTILINE)
        error = outcome.stderr[start.start() if start else 0 :].strip() or "helm was stopped"
        return Output(decode(outcome.stdout), error, outcome.stopped, outcome.past_limit)
