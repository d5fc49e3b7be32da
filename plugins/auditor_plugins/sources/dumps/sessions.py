"""The commands of a pasted terminal session, and the host on which each ran."""

import re
from collections.abc import Iterator

from msgspec import Struct

_PROMPT = (
    r"[ \t]*(?:\([^)]*\) )?\[?(?:[\w.-]{1,64}@([\w.-]{1,253})[^$#%\n]{0,200}?[$#%](?: |$)"
    r"|(?:PS [^>]{1,200}>|[$#%>\u276f\u279c]) +(?=(?:sudo|ssh|exit|logout|curl|nc|k|oc|k3s|microk8s"
    r"|kubectl|ip6?tables\S*|ipvsadm|nft|sysctl|ip)(?: |$))|\$ )(.*)"
)
_AD_HOC = r"([\w.-]{1,253}) \| (?:CHANGED|SUCCESS) \| rc=0 >>"  # as `ansible -a` heads each host
_COLOR = re.compile(r"\x1b\[[0-9;]{0,40}m")
_SSH = (
    r"(?:sudo )?(?:sshpass (?:-e|-[pf] ?\S+) )?"
    r"ssh(?: -[iplJoF] ?\S+| -\w+)* (?:\S+@)?([\w.-]+)(.*)"
)


class Command(Struct, frozen=True):
    """`lines` are the indexes of its prompt and its output. `host` is empty if none is named."""

    text: str
    host: str
    lines: range

    @property
    def is_kubectl(self) -> bool:
        """Whether it only asks the API server. `kubectl exec` may print a node's rules."""
        return re.match(r"(sudo )?(k|kubectl|oc) (?!.*\b(exec|debug)\b)", self.text) is not None

    def option(self, *names: str) -> str:
        flags = "|".join(name if name.startswith("--") else f"{name}(?!-)" for name in names)
        match = re.search(rf"""\s(?:{flags})[= ]?\s*["']?([^\s"']+)""", self.text.partition("|")[0])
        return match[1] if match else ""


def commands(lines: list[str]) -> Iterator[Command]:
    """What stands before the first prompt is the output of a command with no text."""
    prompt = re.compile(_PROMPT)
    text = host = shell = ""
    start = 0
    for index, line in enumerate(lines):
        if " | rc=0 >>" in line and (match := re.match(_AD_HOC, _COLOR.sub("", line))):
            yield Command(text, host, range(start, index))
            host, start = match[1], index
        if not (match := prompt.match(_COLOR.sub("", line))):
            continue
        yield Command(text, host, range(start, index))
        text, start = match[2].strip(), index
        host = shell = match[1] or shell
        if remote := re.match(_SSH, text):
            host = remote[1]
            shell = shell if remote[2].strip() else host
        elif text in ("exit", "logout"):
            shell = ""
    yield Command(text, host, range(start, len(lines)))
