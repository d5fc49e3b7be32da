"""Host names with a leading wildcard."""


def covers(pattern: str, host: str, *, one_label: bool = False) -> bool:
    """Whether `pattern` takes all that `host` does. `*.a.b` never takes `a.b`."""
    pattern, host = pattern.lower(), host.lower()
    if pattern in ("", "*", host):
        return True
    if not (pattern.startswith("*") and host.endswith(pattern[1:])):
        return False
    return not (one_label and "." in host.removesuffix(pattern[1:]))


def intersect(one: str, other: str) -> bool:
    return covers(one, other) or covers(other, one)


def specificity(pattern: str) -> tuple[bool, int]:
    """Higher for an exact name, then for a longer wildcard."""
    return bool(pattern) and not pattern.startswith("*"), len(pattern.lstrip("*"))
