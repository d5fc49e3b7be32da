"""JSON as the reports print it."""

import json

import msgspec


def indented(document: object) -> str:
    """With `indent`, the standard library leaves its compiled encoder for a much slower one."""
    try:
        return msgspec.json.format(json.dumps(document), indent=2) + "\n"
    except msgspec.DecodeError:  # a lone surrogate, as from a file name that is not UTF-8
        return json.dumps(document, indent=2) + "\n"
