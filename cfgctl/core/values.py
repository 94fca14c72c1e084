"""Reading a value from the command line as the type that its key takes."""

from __future__ import annotations

from typing import Any

from cfgctl.core.catalog import Spec
from cfgctl.formats.dialect import Dialect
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
    for dialect, wrapped in ((_JSON, f'{{"value": {text}}}'), (_TOML, f"value = {text}")):
        try:
            data = dialect.parse(wrapped)[0]
        except Problem:
            continue
        value = data["value"] if len(data) == 1 else MISSING
        if type(value) in (types or (bool, int, float, list, dict)) and type(value) is not str:
            return value
    return text
