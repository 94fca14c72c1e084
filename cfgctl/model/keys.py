"""Key paths, and the plain data that they point into."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from cfgctl.model import MISSING, Key, Refused, Table

_BARE = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
_PART = r"""[ \t]*("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[^\s."'=]+)[ \t]*(\.|\Z)"""


def is_bare(name: str) -> bool:
    return bool(name) and not name.strip(_BARE)


def string(text: str) -> str:
    """A quoted string that both JSON and TOML 1.0 read."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def quote(name: str) -> str:
    return name if is_bare(name) else string(name)


def dotted(key: Key) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else "." + quote(part) for part in key).removeprefix(".")


def parse(text: str) -> Key:
    """Read TOML's dotted syntax. Names such as $schema and plugin@market need no quotes here."""
    parts = text.split(".")
    if all(map(is_bare, parts)):
        return tuple(parts)
    import tomli

    parts, offset = [], 0
    while found := re.compile(_PART).match(text, offset):
        try:
            parts.append(tomli.loads("k=" + found[1])["k"] if found[1][0] in "\"'" else found[1])
        except tomli.TOMLDecodeError:
            break
        if not found[2]:
            return tuple(parts)
        offset = found.end()
    raise Refused(f"{text!r} is not a key", """Join names with dots, and quote odd ones: 'projects."/a/b.c"'.""")


def dig(data: Any, key: Key) -> Any:
    for part in key:
        if isinstance(data, dict):
            data = data.get(part, MISSING)
        elif isinstance(data, list) and type(part) is int and part < len(data):
            data = data[part]
        else:
            return MISSING
    return data


def typed(data: Any, key: Key, kind: type) -> Any:
    """The value at a key if it has this type, else that type's empty value."""
    value = dig(data, key)
    return value if isinstance(value, kind) else kind()


def is_vacant(data: Table, key: Key, or_taken: bool = False) -> bool:
    """Whether a value can go at a key without displacing anything."""
    above = (dig(data, key[:length]) for length in range(1, len(key)))
    return all(held is MISSING or isinstance(held, dict) for held in above) and (or_taken or dig(data, key) is MISSING)


def nest(key: Key, value: Any) -> Any:
    for part in reversed(key):
        value = {part: value}
    return value


def expand(pattern: Key, data: Any, at: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Each key and value that a pattern matches; `*` is any name or list item."""
    if not pattern:
        yield at, data
    elif pattern[0] == "*":
        for name, value in members(data):
            yield from expand(pattern[1:], value, (*at, name))
    elif isinstance(data, dict) and pattern[0] in data:
        yield from expand(pattern[1:], data[pattern[0]], (*at, pattern[0]))


def members(data: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(data, dict):
        return data.items()
    return enumerate(data) if isinstance(data, list) else ()


def leaves(data: Any, at: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Every value that is not a table with members. Lists stay whole."""
    if isinstance(data, dict) and (data or not at):
        for name, value in data.items():
            yield from leaves(value, (*at, name))
    elif data is not MISSING:
        yield at, data


def holds_arguments(key: Key) -> bool:
    """Whether a list at this key is a command line, in which order and repeats matter."""
    return bool(key) and str(key[-1]).lower().endswith(("args", "arguments", "argv", "command", "notify"))


def without_positions(key: Key) -> Key:
    """A key up to its first list position."""
    return key[: next((index for index, part in enumerate(key) if type(part) is int), None)]


def within(key: Key, prefix: Key) -> bool:
    return key[: len(prefix)] == prefix


def same(a: Any, b: Any) -> bool:
    """Equality in which true is not 1, 1 is not 1.0, and nan is nan."""
    if a is b:
        return True
    if isinstance(a, dict) and isinstance(b, dict):
        return len(a) == len(b) and all(same(value, b.get(name, MISSING)) for name, value in a.items())
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(same, a, b))
    return type(a) is type(b) and (a == b or (a != a and b != b))
