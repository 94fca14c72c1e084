"""New values and tables as TOML 1.0, which every reader takes."""

import json
from collections.abc import Iterator
from typing import Any

from cfgctl.model import Key, Refused, Table, keys


def name(key: Key) -> str:
    return keys.dotted(tuple(part for part in key if type(part) is str))


def inline(value: Any) -> str:
    if isinstance(value, str):
        # Not tomlkit: it writes the escape character as \e, which TOML 1.0 lacks.
        return keys.string(value)
    if isinstance(value, int):
        return json.dumps(value)
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{keys.quote(member)} = {inline(held)}" for member, held in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if value is None:
        raise Refused("TOML has no null", "Use cfgctl unset to remove a key.")
    import tomlkit

    return str(tomlkit.item(value).as_string())


def quoted_like(text: str, quotes: str, breaks: bool) -> str:
    """A string in the style of one that starts with `quotes`, if that style can hold it."""
    lines = text.split("\n")
    is_plain = all(line.isprintable() for line in lines)
    if len(lines) == 1:
        return f"'{text}'" if quotes[0] == "'" and is_plain and "'" not in text else keys.string(text)
    if breaks and quotes == "'''" and is_plain and quotes not in text:
        return f"{quotes}\n{text}{quotes}"
    if breaks and quotes in ("'''", '"""'):
        return '"""\n' + "\n".join(keys.string(line)[1:-1] for line in lines) + '"""'
    return keys.string(text)


def needs_header(value: Any) -> bool:
    if isinstance(value, list):
        return bool(value) and all(isinstance(item, dict) for item in value)
    return isinstance(value, dict) and bool(value)


def sections(key: Key, value: Any) -> Iterator[tuple[Key, Table]]:
    """The headers that a table or list of tables needs, each with its pairs."""
    if isinstance(value, dict):
        pairs = {member: held for member, held in value.items() if not needs_header(held)}
        if pairs or type(key[-1]) is int:
            yield key, pairs
    for member, held in keys.members(value):
        if needs_header(held) or isinstance(value, list):
            yield from sections((*key, member), held)


def header(key: Key) -> str:
    return f"[[{name(key)}]]" if type(key[-1]) is int else f"[{name(key)}]"
