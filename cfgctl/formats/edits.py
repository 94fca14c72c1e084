"""Edits as changes to plain data, and the steps that lead from old data to new."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cfgctl import keys
from cfgctl.model import MISSING, Key, Table

Remarks = dict[Key, tuple[list[str], str]]  # comments that travel to a key: those above it, the one beside it


class Edit(NamedTuple):
    """Put a value at a key, or drop the key if there is none. `was` names the key that it moves from."""

    key: Key
    value: Any = MISSING
    was: Key | None = None


def apply(data: Table, edits: Iterable[Edit]) -> Table:
    """The data after the edits, sharing what is untouched. List positions are those before any edit."""
    root = dict(data)
    copies: dict[Key, Any] = {(): root}

    def own(key: Key) -> Any:
        if key not in copies:
            parent, held = own(key[:-1]), keys.dig(own(key[:-1]), key[-1:])
            copies[key] = parent[key[-1]] = held.copy() if isinstance(held, dict | list) else {}
        return copies[key]

    for key, value, was in edits:
        if was is not None and keys.dig(root, was) is not MISSING:
            own(was[:-1])[was[-1]] = MISSING
        if value is not MISSING or keys.dig(root, key) is not MISSING:
            own(key[:-1])[key[-1]] = value
            if key in copies:
                copies = {held: copy for held, copy in copies.items() if not keys.within(held, key)}
    for key in sorted(copies, key=len, reverse=True):
        held = copies[key]
        if isinstance(held, list):
            held[:] = [item for item in held if item is not MISSING]
            continue
        for name in [name for name, value in held.items() if value is MISSING]:
            del held[name]
        # A table goes with its last key.
        if key and not held and type(key[-1]) is str:
            copies[key[:-1]][key[-1]] = MISSING
    return root


class Step(NamedTuple):
    """`insert` puts a list item before the position that ends its key."""

    action: str  # replace, insert or remove
    key: Key
    value: Any = None


def steps(old: Any, new: Any, at: Key = ()) -> Iterator[Step]:
    if isinstance(old, dict) and isinstance(new, dict):
        yield from (Step("remove", (*at, name)) for name in old if name not in new)
        for name, value in new.items():
            if name not in old:
                yield Step("insert", (*at, name), value)
            elif old[name] is not value:
                yield from steps(old[name], value, (*at, name))
    elif isinstance(old, list) and isinstance(new, list):
        yield from _list_steps(old, new, at)
    elif not keys.same(old, new):
        yield Step("replace", at, new)


def _list_steps(old: list[Any], new: list[Any], at: Key) -> Iterator[Step]:
    """Walk both lists once; an item that the other list still has ahead waits for its match."""
    old_last = {repr(item): position for position, item in enumerate(old)}
    new_last = {repr(item): position for position, item in enumerate(new)}
    here = there = 0
    while here < len(old) or there < len(new):
        longer = (len(old) - here) - (len(new) - there)
        if here < len(old) and there < len(new):
            stays = new_last.get(repr(old[here]), -1) > there
            known = old_last.get(repr(new[there]), -1) > here
            if keys.same(old[here], new[there]) or not (stays or known):
                yield from steps(old[here], new[there], (*at, here))
                here, there = here + 1, there + 1
                continue
            if stays != known:
                longer = 1 if known else -1
        if longer >= 0:
            yield Step("remove", (*at, here))
            here += 1
        else:
            yield Step("insert", (*at, here), new[there])
            there += 1
