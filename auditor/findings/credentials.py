"""The last line of defence: credentials that can be told by their form or by their name.

Nothing should rest on it. It is for a message that quotes too much, such as a plugin's.
"""

import re
from functools import lru_cache

_SECRET_WORD = (
    r"(?:pass(?:w(?:or)?d|phrase)?|pwd|secret|token|credentials?|authorization"
    r"|(?:api|private|access|encryption|auth|license)[_-]?key)"
)
# `secretName` and `tokenPath` only point at a secret, but `SECRET_KEY_BASE` is one.
_SECRET_KEY = rf"""{_SECRET_WORD}(?:key|[_-][\w-]{{0,64}})?["']?"""
_HINT = (
    r"(?i)pass|pwd|(?<![a-z])(pw|pin|psk|salt)(?![a-z])|secret|token|key|credential|auth|vault"
    r"|licen[cs]e|fingerprint|username|_user$"
)
_VALUE = r"""("(?:[^"\\]|\\.)*"?|'[^']*'?|%s)"""
_CREDENTIALS = (
    rf"""(?i){_SECRET_KEY}=(?!=){_VALUE % r"[^ ]+"}""",
    rf"""(?i){_SECRET_KEY}\s*:\s*{_VALUE % ".+"}""",
    rf"""(?i)--[\w-]{{0,64}}{_SECRET_KEY},? +{_VALUE % r"[^ ]+"}""",
    r"://(?!git@)([^/@\s]+)@",
    # A password may hold `/` and `@`, and a database address needs no scheme. An image's digest
    # looks much the same.
    r"://[^/:@\s]{0,256}:(\S{1,256})@(?!sha256:)",
    r"(?<=\w):(?!//)([^\s:]{1,256})@(?!sha256:)",
    r"(ENC\[[^\]]*\]?|\$ANSIBLE_VAULT.*|\b[0-9a-f]{66,})",
)


@lru_cache(4096)  # Labels and remedies recur.
def may_hold_credential(text: str) -> bool:
    """Far quicker than looking for each kind."""
    return re.search(rf"(?i)@|{_SECRET_WORD}|ENC\[|_VAULT|[0-9a-f]{{66}}", text) is not None


def names_credential(name: str) -> bool:
    return re.search(rf"(?i){_SECRET_KEY}$", name) is not None


def hints_at_secret(name: str) -> bool:
    """Far looser, for a value that nothing needs to be shown."""
    return re.search(_HINT, name) is not None


def without_credentials(text: str, *, keep: re.Pattern[str] | None = None) -> str:
    """With `***` for each credential, unless `keep` matches where it starts."""
    if not may_hold_credential(text):
        return text
    spans = (match.span(1) for pattern in _CREDENTIALS for match in re.finditer(pattern, text))
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done and not (keep and keep.match(text, start)):
            parts += [text[done:start], "*"]
            done = end
    return re.sub(r"\*+", "***", "".join(parts) + text[done:]) if parts else text
