"""How files are decoded, and the ways of saving one that we read and its own program does not."""

import codecs
import json
import re
from collections.abc import Iterable

from msgspec import Struct

from auditor.documents.source import InputError, SourceFile

_WIDE = {
    "utf-16": "UTF-16",
    "utf-16-le": "UTF-16 without a byte order mark",
    "utf-16-be": "UTF-16 without a byte order mark",
    "utf-32": "UTF-32",
    "utf-32-le": "UTF-32",
    "utf-32-be": "UTF-32",
}


class Flaw(Struct, frozen=True):
    """Something in a file's text that some program stops at."""

    pattern: str
    cause: str


# Python decodes a byte that is not UTF-8 as a surrogate.
INVALID_BYTE = Flaw("[\udc80-\udcff]", "a byte here is not UTF-8")
# What YAML does not count as printable.
CONTROL_CHARACTER = Flaw(
    "[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f]", "this line holds a control character"
)
FINAL_CTRL_Z = Flaw(r"\x1a\Z", "it ends in a Ctrl-Z character")
MARK_BEFORE_SEPARATOR = Flaw(r"\ufeff(?<=\n.)---", "a byte order mark stands before this `---`")
CR_BEFORE_SEPARATOR = Flaw(
    r"---(?<=\r---)", "its lines end in a bare CR, so all from this `---` on is lost"
)
MARK_BEFORE_SECTION = Flaw(r"\A\ufeff\[", "a byte order mark stands before this section")


def decode(data: bytes) -> str:
    """Text as an editor would show it, whatever the encoding and line ends."""
    text = data.decode(_codec(data), "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Files joined with `cat` keep a byte order mark at the start of each part.
    return text.replace("\n\ufeff", "\n").removesuffix("\x1a")


def is_wide(data: bytes) -> bool:
    """Whether it is UTF-16 or UTF-32."""
    return _codec(data) in _WIDE


def lossless_codec(data: bytes) -> tuple[str, str]:
    """A codec and an error handler that give the same bytes back, mark and invalid bytes too."""
    if (codec := _codec(data)) not in _WIDE:
        return "utf-8", "surrogateescape"
    if not codec.endswith("e"):
        codec += "-le" if data.startswith(codecs.BOM_UTF16_LE) else "-be"
    return codec, "surrogatepass"


def encoding_fault(
    program: str,
    data: bytes,
    source: SourceFile,
    flaws: Iterable[Flaw],
    *,
    reads_utf_16: bool = False,
    skips: re.Pattern[str] | None = None,
) -> InputError | None:
    """Why a program cannot read a file: its encoding, or the first of the `flaws` that it has.

    One that `reads_utf_16` needs a byte order mark for that. What it `skips` may hold any byte.
    """
    codec = _codec(data)
    if codec not in _WIDE:
        text = data.decode(errors="surrogateescape")
    elif codec == "utf-16" and reads_utf_16:
        text = data.decode(codec, "replace")
    else:
        message = f"{program} cannot read it: its encoding is {_WIDE[codec]}"
        return InputError(message, source.start())
    if skips:
        text = skips.sub(lambda skipped: "\n" * _line_ends(skipped[0]), text)
    for flaw in flaws:
        if found := re.search(flaw.pattern, text):
            line = source.whole_line(_line_ends(text[: found.start()]) + 1)
            return InputError(f"{program} cannot read it: {flaw.cause}", line)
    return None


def kubectl_fault(data: bytes, source: SourceFile) -> InputError | None:
    """kubectl converts UTF-16 that has a mark, and replaces invalid bytes where there is none."""
    codec = _codec(data)
    if codec == "utf-8" and data.isascii() and b"\r" not in data and b"\x1a" not in data:
        return None
    flaws = [FINAL_CTRL_Z, MARK_BEFORE_SEPARATOR, CR_BEFORE_SEPARATOR]
    if codec == "utf-8-sig" and not source.text.lstrip().startswith("{"):
        flaws.append(INVALID_BYTE)
    return encoding_fault("kubectl", data, source, flaws, reads_utf_16=True)


def _codec(data: bytes) -> str:
    """Tells UTF-8, 16 and 32 apart, with or without a byte order mark."""
    return json.detect_encoding(data)


def _line_ends(text: str) -> int:
    return len(re.findall(r"\r\n?|\n", text))
