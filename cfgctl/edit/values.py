"""Reading a value from the command line as the type that its key takes."""

import re
from typing import Any

from cfgctl.catalog import Spec
from cfgctl.formats import Dialect
from cfgctl.model import MISSING, Problem, Refused

_JSON, _TOML = Dialect("json"), Dialect("toml")


def from_json(text: str) -> Any:
    try:
        data = _JSON.parse(f'{{"value": {text}}}')[0]
    except Problem as problem:
        raise Refused(f"the value is not JSON: {problem.message}") from None
    if len(data) > 1:
        raise Refused("the value is not one JSON value")
    return data["value"]


def typed(text: str, spec: Spec | None) -> Any:
    """JSON or TOML where that gives a type that the key takes; otherwise the text itself, for the checks to judge."""
    types = spec.types if spec else frozenset()
    if types == {str}:
        return text
    problems = []
    for dialect, wrapped in ((_JSON, f'{{"value": {text}}}'), (_TOML, f"value = {text}")):
        try:
            data = dialect.parse(wrapped)[0]
        except Problem as problem:
            problems.append(problem)
            continue
        value = data["value"] if len(data) == 1 else MISSING
        if type(value) in (types or (bool, int, float, list, dict)) and type(value) is not str:
            return value
        if isinstance(value, list | dict):
            return value
    if text.lstrip().startswith(("{", "[")) and len(problems) == 2:
        is_toml = re.match(r"""\s*[\[{\s]*(?:'[^']*'(?!\s*:)|[\w."-]+\s*=)""", text)
        cause = problems[bool(is_toml)]
        raise Refused(f"the value is not valid {'TOML' if is_toml else 'JSON'}: {cause.message}", cause.hint)
    return text


def plain(value: object) -> object:
    """What a caller of the API gives, as the data that a file can hold."""
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, dict) and all(type(name) is str for name in value):
        return {name: plain(held) for name, held in value.items()}
    if value is None or type(value) in (str, bool, int, float):
        return value
    raise Refused(f"a file cannot hold this {type(value).__name__}", "Give text, a number, a list or a dict by name.")
