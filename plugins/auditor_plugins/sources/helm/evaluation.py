"""Evaluates Go templates that belong to no chart, as the files of a throwaway one."""

import json
import math
import re
from base64 import b64decode

from auditor.external.cache import Cache
from auditor.sources.references import Evaluated, TemplatesReference
from auditor_plugins.sources.helm.rendering import Job, renderer_for

_DRIVER = "templates/driver.yaml"
_FAILED_LINE = re.compile(rf"{_DRIVER}:(\d+)")
_JSON = json.JSONEncoder(ensure_ascii=False)
_RESULT = re.compile(r'^result(\d+): "(.*)"$', re.MULTILINE)


def evaluate(reference: TemplatesReference, cache: Cache) -> list[Evaluated]:
    """Raises `IncompleteError`."""
    files = {
        "Chart.yaml": "apiVersion: v2\nname: templates\nversion: 1.0.0\n",
        "templates/_definitions.tpl": reference.definitions,
    }
    literals, calls = _Literals(), []
    for index, template in enumerate(reference.templates):
        files[f"texts/{index}"] = template.text
        # A copy, since templates may change their data. Before 3.14, `tpl` needs `.Template`.
        data = f'set (deepCopy {literals.of(template.data)}) "Template" .Template'
        calls.append(
            f'result{index}: "{{{{ tpl (.Files.Get "texts/{index}") ({data}) | b64enc }}}}"'
        )
    # One line for each template, so that an error tells whose it is.
    files[_DRIVER] = "\n".join(["".join(literals.declarations), *calls])
    contents = {name: text.encode(errors="replace") for name, text in files.items()}
    output = Job(renderer_for(cache), cache, contents, (), ("templates",)).run()
    if output.error:
        line = _FAILED_LINE.search(output.error)
        return [Evaluated(max(int(line[1]) - 2, 0) if line else 0, error=output.error)]
    return [
        Evaluated(int(index), b64decode(text).decode(errors="replace"))
        for index, text in _RESULT.findall(output.text)
    ]


class _Literals:
    """Data as template code, since Helm would turn the integers of a values file into floats."""

    def __init__(self) -> None:
        self.declarations: list[str] = []
        self._variables: dict[int, str] = {}

    def of(self, data: object, depth: int = 0) -> str:
        if id(data) in self._variables:
            return self._variables[id(data)]
        if isinstance(data, list):
            return f"(list {' '.join(self.of(item, depth + 1) for item in data)})"
        if not isinstance(data, dict):
            return _scalar(data)
        pairs = (f"{_scalar(str(key))} {self.of(child, depth + 1)}" for key, child in data.items())
        code = f"(dict {' '.join(pairs)})"
        if depth != 1:
            return code
        # Many templates share the large parts of their data.
        variable = self._variables[id(data)] = f"$data{len(self._variables)}"
        self.declarations.append(f"{{{{ {variable} := {code} }}}}")
        return variable


def _scalar(value: object) -> str:
    if value is None:
        return "nil"
    fits = isinstance(value, int | float) and abs(value) < 2**63 and math.isfinite(value)
    return _JSON.encode(value if fits else str(value))
