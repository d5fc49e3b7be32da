"""Evaluates one templated value."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NoReturn, Protocol, runtime_checkable

import jinja2
from jinja2.exceptions import SecurityError
from jinja2.runtime import Context, LoopContext, Macro
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import Namespace

from auditor.documents.fields import Opaque
from auditor_plugins.kubespray.ansible.literals import literal
from auditor_plugins.kubespray.jinja import filters, metering
from auditor_plugins.kubespray.jinja.budget import Undefined, Unknowable, allocate, spend

MAX_TEMPLATE_LENGTH = 20_000
MAX_NUMBER_BITS = 4096

_MUTATORS = frozenset({"append", "extend", "update"})
_METHODS = frozenset(
    {"get", "items", "keys", "values", "index", "count", "find", "startswith", "endswith"}
    | {"split", "rsplit", "splitlines", "partition", "rpartition", "strip", "lstrip", "rstrip"}
    | {"lower", "upper", "title", "capitalize", "isdigit", "removeprefix", "removesuffix"}
)
_GUARDED_METHODS: dict[str, Callable[..., str]] = {
    "join": lambda separator, items: filters.join(items, separator),
    "replace": filters.replace,
    "zfill": lambda text, width: filters.repeat("0", width - len(text)) + text,
}
_MISSING_FILTER = re.compile(r"No (filter|test) named '([\w.]{1,60})'")


@runtime_checkable
class HasTemplates(Protocol):
    """Variables within a role, whose templates `lookup('template')` may read."""

    def template(self, name: str) -> str: ...


@dataclass(slots=True)
class _Rendering:
    variables: Mapping[str, Any]
    emitted: list[tuple[Any, str]] = field(default_factory=list)
    own: dict[int, Any] = field(default_factory=dict)  # containers that the template itself made


_RENDERING: ContextVar[_Rendering] = ContextVar("rendering")


def evaluate(text: str, variables: Mapping[str, Any]) -> Any:
    """The value of a template, or `Opaque` saying why it has none that the files decide."""

    def value() -> Any:
        spend(10 + len(text) // 4)
        template = _compile(text)
        if isinstance(template, Opaque):
            return template
        return _typed(template.render(), _RENDERING.get().emitted)

    with using(variables):
        return attempt(value)


@contextmanager
def using(variables: Mapping[str, Any]) -> Iterator[None]:
    token = _RENDERING.set(_Rendering(variables))
    try:
        yield
    finally:
        _RENDERING.reset(token)


def attempt(compute: Callable[[], Any]) -> Any:
    try:
        return compute()
    except Unknowable as error:
        return error.value
    except jinja2.UndefinedError as error:
        named = re.fullmatch(r"'(\w+)' is undefined", error.message or "")
        return Undefined(f"it needs {f'`{named[1]}`, which' if named else 'what'} is not set")
    except SecurityError:
        return Opaque("its Jinja calls something that is not evaluated here")
    except Exception as error:  # a filter may raise anything, and its message may quote a value
        return _failure(error, f"its Jinja fails with {type(error).__name__}")


def _typed(text: str, emitted: list[tuple[Any, str]]) -> Any:
    """A lone expression keeps its type, and text that spells a list or mapping becomes one."""
    if len(emitted) == 1 and emitted[0][1] == text:
        return metering.plain(emitted[0][0])
    for value, _ in emitted:
        metering.plain(metering.content(value))
    allocate(len(text))
    return literal(text) if text.startswith(("[", "{")) or text in ("True", "False") else text


def _failure(error: Exception, otherwise: str) -> Opaque:
    missing = isinstance(error, jinja2.TemplateError) and _MISSING_FILTER.match(error.message or "")
    if missing:
        return Opaque(f"it uses the {missing[1]} `{missing[2]}`, which is not evaluated here")
    return Opaque(otherwise)


@lru_cache(maxsize=1024)
def _compile(text: str) -> jinja2.Template | Opaque:
    if len(text) > MAX_TEMPLATE_LENGTH:
        return Opaque(f"its Jinja is longer than {MAX_TEMPLATE_LENGTH:,} characters")
    return compiled(_EXPRESSION.sub(_raw_strings, text), _usual_sandbox(), metering.Metering())


def compiled(
    text: str, sandbox: jinja2.Environment, rewrite: metering.Metering
) -> jinja2.Template | Opaque:
    try:
        return sandbox.from_string(rewrite.visit(sandbox.parse(text)))
    except jinja2.TemplateSyntaxError as error:
        return _failure(error, "its Jinja has a syntax error")
    except (RecursionError, SyntaxError, MemoryError, ValueError):
        return Opaque("its Jinja is nested too deeply")


_EXPRESSION = re.compile(r"\{\{.*?(?:\}\}|\Z)", re.DOTALL)


def _raw_strings(expression: re.Match[str]) -> str:
    # Between `{{` and `}}` Ansible takes a backslash literally, so that '\1' names a group.
    return re.sub(r"""\\(?!["'])""", r"\\\\", expression[0])


def _emit(value: Any) -> str:
    if not isinstance(value, jinja2.Undefined):
        metering.plain(value)
    text = "" if value is None else str(value)
    _RENDERING.get().emitted.append((value, text))
    return text


def _own(container: Any) -> Any:
    _RENDERING.get().own[id(container)] = container
    return container


def _lookup(plugin: str, *terms: Any, **options: Any) -> Any:
    plugin, variables = plugin.removeprefix("ansible.builtin."), _RENDERING.get().variables
    is_simple = len(terms) == 1 and not options
    if plugin == "template" and is_simple and isinstance(variables, HasTemplates):
        return variables.template(str(terms[0]))
    if plugin != "vars" or len(terms) != 1:
        raise Unknowable("it uses a lookup, and lookups are never run")
    value = _variable(terms[0])
    return options.get("default", value) if isinstance(value, jinja2.Undefined) else value


def _query(plugin: str, *terms: Any, **options: Any) -> list[Any]:
    return [_lookup(plugin, *terms, **options)]


class _Namespace(Namespace):
    def __repr__(self) -> NoReturn:
        raise SecurityError


def _namespace(*values: Any, **named: Any) -> Namespace:
    return _Namespace(*values, **named)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "dict": lambda *values, **named: dict(*values, **named),
    "lookup": _lookup,
    "namespace": _namespace,
    "q": _query,
    "query": _query,
    "range": lambda *bounds: range(*bounds),
}


class _Undefined(jinja2.ChainableUndefined, jinja2.StrictUndefined):
    __slots__ = ()

    def __repr__(self) -> NoReturn:
        self._fail_with_undefined_error()


def _variable(name: str) -> Any:
    try:
        return _RENDERING.get().variables[name]
    except KeyError:
        return _Undefined(name=name)


class _LazyContext(Context):
    def resolve_or_missing(self, key: str) -> Any:
        if key in self.vars:
            return self.vars[key]
        return _FUNCTIONS.get(key) or metering.Deferred(lambda: _variable(key))


class _Sandbox(SandboxedEnvironment):
    context_class = _LazyContext
    code_generator_class = metering.Generator
    checks: Mapping[str, Callable[..., Any]]
    intercepted_binops = frozenset({"*", "**", "%"})

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        if isinstance(value, jinja2.Undefined):
            return True
        if attr in _MUTATORS and id(obj) in _RENDERING.get().own:
            return True
        if isinstance(obj, LoopContext | Namespace):
            return not attr.startswith("_")
        return attr in _METHODS or (isinstance(obj, str) and attr in _GUARDED_METHODS)

    def unsafe_undefined(self, obj: Any, attribute: str) -> NoReturn:
        # An undefined value would let `default` answer where Ansible has a real one.
        raise SecurityError

    def wrap_str_format(self, value: Any) -> None:
        """Without its wrapper `str.format` is refused, like any method that is not listed."""

    def call(__self, __context: Context, __obj: Any, *args: Any, **kwargs: Any) -> Any:
        spend(10 if isinstance(__obj, Macro) else 1)
        owner, name = getattr(__obj, "__self__", None), getattr(__obj, "__name__", "")
        if isinstance(owner, str) and name in _GUARDED_METHODS:
            return _GUARDED_METHODS[name](owner, *args)
        if isinstance(owner, str):
            spend(len(owner) // 100 * (1 + metering.measure(args)[0] // 100))
        return super().call(__context, __obj, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, int) and isinstance(right, int):
            bits = left.bit_length() * (abs(right) if operator == "**" else 1) + right.bit_length()
            if bits > MAX_NUMBER_BITS:
                raise Unknowable(f"it computes a number of over {MAX_NUMBER_BITS} bits")
        elif operator == "*" and isinstance(right, int):
            return filters.repeat(left, right)
        elif operator == "*" and isinstance(left, int):
            return filters.repeat(right, left)
        elif operator == "%" and isinstance(left, str):
            return filters.percent(left, right)
        return super().call_binop(context, operator, left, right)


@cache
def _usual_sandbox() -> jinja2.Environment:
    return new_sandbox({})


def new_sandbox(
    own_checks: Mapping[str, Callable[..., Any]],
    trim_blocks: bool = True,
    lstrip_blocks: bool = False,
) -> jinja2.Environment:
    sandbox = _Sandbox(
        trim_blocks=trim_blocks,
        lstrip_blocks=lstrip_blocks,
        keep_trailing_newline=True,
        optimized=False,
        undefined=_Undefined,
    )
    sandbox.filters = filters.all_filters()
    sandbox.tests.clear()
    sandbox.tests.update(filters.all_tests())
    sandbox.checks = {
        metering.PART: metering.part,
        metering.WHOLE: metering.whole,
        metering.CONTENT: metering.content,
        metering.EACH: metering.each,
        metering.EMIT: _emit,
        metering.OWN: _own,
        metering.PRESENCE: metering.presence,
        metering.ATTEMPT: attempt,
        **own_checks,
    }
    return sandbox
