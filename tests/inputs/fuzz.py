"""Coverage-guided fuzzing of the parsers, by hand and not in CI. It needs `pip install atheris`.

    python -m tests.inputs.fuzz nft -runs=100000 -seed=1

The first argument is a key of `READERS`, or `all`. The others go to libFuzzer.
"""

import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["auditor", "auditor_plugins"]):
    from auditor.api import SourceFile
    from auditor.documents.encodings import decode
    from tests.inputs.readers import READERS

    # Plugins import their parsers on first use, and only what is imported here is traced.
    for read, example in READERS.values():
        read(SourceFile("a", example))


def main(name: str, *flags: str) -> None:
    chosen = list(READERS.values()) if name == "all" else [READERS[name]]

    def read_one(data: bytes) -> None:
        """The first byte picks the reader."""
        read = chosen[data[0] % len(chosen) if data else 0][0]
        for place in read(SourceFile("a", decode(data[1:]))):
            assert place.column >= 1 and 1 <= place.line <= len(place.source.lines)

    with tempfile.TemporaryDirectory() as corpus:
        for number, (_, example) in enumerate(chosen):
            Path(corpus, str(number)).write_bytes(bytes([number]) + example.encode())
        atheris.Setup([sys.argv[0], corpus, *flags], read_one)
        atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
