"""Runs a consumer over libyaml's event stream.

Only events are used: the libraries' own composers are several times slower and overflow the C
stack on deep nesting.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

from msgspec import Struct
from ruamel.yaml import cyaml, events
from ruamel.yaml.error import YAMLError

T = TypeVar("T")


class YamlError(Exception):
    """Invalid YAML, `offset` code points into the text."""

    def __init__(self, message: str, offset: int) -> None:
        super().__init__(message)
        self.message = message
        self.offset = offset


class TooDeepError(YamlError):
    """Nesting past the limit."""


class TooManyAliasesError(YamlError):
    """Aliases that expand past the limit."""


class Events(Struct, frozen=True):
    """The next event on each call, and the module that holds the event classes."""

    next: Callable[[], Any]
    kinds: ModuleType
    may_have_tags: bool  # asking ruamel for an event's tag is slow


def consume(text: str, consumer: Callable[[Events], T]) -> T:
    try:
        parser = cyaml.CParser(text)  # type: ignore[attr-defined]
        return consumer(Events(parser.get_event, events, "!" in text))
    except (YAMLError, UnicodeError):
        # ruamel's libyaml is older than kubectl's and refuses `{image: nginx:1.2}`. Its Python
        # parser takes that, but refuses tabs that kubectl allows.
        return _consume_with_pyyaml(text, consumer)


def _consume_with_pyyaml(text: str, consumer: Callable[[Events], T]) -> T:
    import yaml

    try:
        return consumer(Events(yaml.CBaseLoader(text).get_event, yaml.events, True))
    except yaml.MarkedYAMLError as error:
        raise _describe(error, text) from error
    except yaml.reader.ReaderError as error:
        offset = len(text.encode()[: error.position].decode(errors="ignore"))
        raise YamlError(str(error.reason), offset) from error
    except UnicodeError as error:
        raise YamlError("the text is not valid Unicode", 0) from error


def _describe(error: Any, text: str) -> YamlError:
    offset = error.problem_mark.index if error.problem_mark else 0
    unclosed = offset >= len(text.rstrip()) or "simple key" in (error.context or "")
    if unclosed and error.context_mark:
        offset = error.context_mark.index
    if text[offset : offset + 1] == "\t":
        return YamlError("a tab is used for indentation; YAML needs spaces", offset)
    nearby = text.rfind("\n", 0, max(0, text.rfind("\n", 0, offset))) + 1
    if (space := text.find("\u00a0", nearby, offset + 1)) >= 0:
        return YamlError("a no-break space is used where YAML needs a plain one", space)
    return YamlError(" ".join(filter(None, (error.problem, error.context))), offset)
