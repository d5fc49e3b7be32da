"""Finds the credentials in a piece of text, such as a line, a command's argument or an address."""

import re

SECRET_WORD = (
    r"(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|credentials?|authorization"
    r"|(?:api|private|access|encryption|auth|license)[_-]?key)"
)
# `secretName` and `tokenPath` only point at a secret, but `SECRET_KEY_BASE` is one.
SECRET_KEY = rf"""{SECRET_WORD}(?:key|[_-][\w-]{{0,64}})?["']?"""
VALUE = r"""("(?:[^"\\]|\\.)*"?|'[^']*'?|%s)"""
_CREDENTIALS = (
    rf"""(?i){SECRET_KEY}=(?!=){VALUE % r"[^ ]+"}""",
    rf"""(?i){SECRET_KEY}\s*:\s*{VALUE % ".+"}""",
    rf"""(?i)--[\w-]{{0,64}}{SECRET_KEY},? +{VALUE % r"[^ ]+"}""",
    r"://(?!git@)([^/@\s]+)@",
    # A password may hold `/` and `@`, and a database address needs no scheme. An image's digest
    # looks much the same.
    r"://[^/:@\s]{0,256}:(\S{1,256})@(?!sha256:)",
    r"(?<=\w):(?!//)([^\s:]{1,256})@(?!sha256:)",
    r"(ENC\[[^\]]*\]?|\$ANSIBLE_VAULT.*|\b[0-9a-f]{66,})",
)


def may_hold_credential(text: str) -> bool:
    """Far quicker than `credential_spans`."""
    return re.search(rf"(?i)@|{SECRET_WORD}|ENC\[|_VAULT|[0-9a-f]{{66}}", text) is not None


def credential_spans(text: str) -> list[tuple[int, int]]:
    return [match.span(1) for pattern in _CREDENTIALS for match in re.finditer(pattern, text)]


def starred(text: str, spans: list[tuple[int, int]]) -> str:
    """Columns stay where they are."""
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > (start := max(start, done)):
            parts += [text[done:start], "*" * (end - start)]
            done = end
    return "".join(parts) + text[done:]


def field_without_credentials(path: str) -> str:
    """A field's path calls a list item by its text, which may be `--password=…`.

    The result is the same whatever the password is.
    """
    if not may_hold_credential(path):
        return path

    def hidden(item: re.Match[str]) -> str:
        spans = credential_spans(item[0])
        return re.sub(r"\*+", "***", starred(item[0], spans)) if spans else item[0]

    return re.sub(r"(?<=\[).*?(?=\](?:[.\[]\w|$))", hidden, path, flags=re.DOTALL)
