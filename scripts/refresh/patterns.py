"""The key patterns of catalog rows: TOML-dotted, with `*` for any name and `[]` for an item of an array."""

import json
import re
from collections.abc import Iterable

ANY_NAME = "*"
ITEM = "[]"
_STEP = re.compile(r'"(?:[^"\\]|\\.)*"|\[\]|[^."\[]+')


def steps(pattern: str) -> list[str]:
    return [json.loads(step) if step.startswith('"') else step for step in _STEP.findall(pattern)]


def child(pattern: str, step: str) -> str:
    if step == ITEM:
        return pattern + ITEM
    spelled = step if re.fullmatch(r"[\w$-]+|\*", step, re.ASCII) else json.dumps(step)
    return f"{pattern}.{spelled}" if pattern else spelled


def parent(pattern: str) -> str:
    *_, last = _STEP.finditer(pattern)
    return pattern[: last.start()].removesuffix(".")


def is_below(pattern: str, ancestor: str) -> bool:
    return pattern.startswith((f"{ancestor}.", ancestor + ITEM)) if ancestor else bool(pattern)


def member_names(patterns: Iterable[str], table: str) -> list[str]:
    """The literal names directly below a table."""
    last_steps = [steps(pattern)[-1] for pattern in patterns if is_below(pattern, table) and parent(pattern) == table]
    return [step for step in last_steps if step not in (ANY_NAME, ITEM)]
