"""Edits as changes to plain data, and the steps that lead from old data to new."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from cfgctl.model import MISSING, Key, Table, keys

Remarks = dict[Key, tuple[list[str], str]]  # comments that travel to a key: those above it, the one beside it


class Edit(NamedTuple):
    """Put a value at a key, or drop the key if there is none. `was` names the key that it moves from."""

    key: Key
    value: Any = MISSING
    was: Key | None = None


def apply(data: Table, edits: Iterable[Edit]) -> Table:
    """The data after the edits, sharing what is untouched. List positions are those before any edit."""
    root = dict(data)
    copies: dict[int, Any] = {id(root): root}

    def put(key: Key, value: Any) -> None:
        parent: Any = root
        for part, inner in pairwise(key):
            held = keys.dig(parent, (part,))
            fits = isinstance(held, list if type(inner) is int else dict)
            if not fits or id(held) not in copies:
                parent[part] = held = held.copy() if fits else {}
                copies[id(held)] = held
            parent = held
        parent[key[-1]] = value

    def swept(held: Any) -> Any:
        if id(held) not in copies:
            return held
        if isinstance(held, list):
            return [swept(item) for item in held if item is not MISSING]
        # A table goes with its last key.
        members = ((name, value, swept(value)) for name, value in held.items() if value is not MISSING)
        return {name: left for name, value, left in members if left is value or left != {}}

    # Sources are vacated first, so that one key can move to where another was.
    edits = list(edits)
    for key, value, _ in [Edit(edit.was) for edit in edits if edit.was] + edits:
        if value is not MISSING or keys.dig(root, key) is not MISSING:
            put(key, value)
    result: Table = swept(root)
    return result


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
    """Walk what lies between the equal ends once; an item that the other list still has ahead waits for its match."""
    here, old_end, new_end = 0, len(old), len(new)
    while here < min(old_end, new_end) and keys.same(old[here], new[here]):
        here += 1
    while here < min(old_end, new_end) and keys.same(old[old_end - 1], new[new_end - 1]):
        old_end, new_end = old_end - 1, new_end - 1
    there = here
    old_prints = {position: _fingerprint(old[position]) for position in range(here, old_end)}
    new_prints = {position: _fingerprint(new[position]) for position in range(there, new_end)}
    old_last = {fingerprint: position for position, fingerprint in old_prints.items()}
    new_last = {fingerprint: position for position, fingerprint in new_prints.items()}
    while here < old_end or there < new_end:
        longer = (old_end - here) - (new_end - there)
        if here < old_end and there < new_end:
            stays = new_last.get(old_prints[here], -1) > there
            known = old_last.get(new_prints[there], -1) > here
            if old_prints[here] == new_prints[there] or not (stays or known):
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


def _fingerprint(value: Any) -> object:
    """Equal exactly where `keys.same` holds."""
    if isinstance(value, dict):
        return frozenset((name, _fingerprint(held)) for name, held in value.items())
    if isinstance(value, list):
        return tuple(map(_fingerprint, value))
    return type(value), value if value == value else "nan"
