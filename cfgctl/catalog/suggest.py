"""What someone probably meant by a key that the catalog does not list."""

from difflib import get_close_matches
from functools import cache
from typing import Any, NamedTuple

from cfgctl.catalog.catalog import Spec, pattern_key
from cfgctl.catalog.shapes import ShapeCheck
from cfgctl.model import MISSING, Code, Key, keys


class Suggestion(NamedTuple):
    code: Code
    key: Key
    hint: str
    certain: bool  # the name is right but for its place or its punctuation
    instead_of: Key


def for_key(root: Spec, key: Key, value: Any = MISSING) -> Suggestion | None:
    known = list(root.trail(key))
    if len(known) == len(key) and known[-1].pattern.endswith("*"):
        known.pop()
    if len(known) == len(key) or type(key[len(known)]) is not str:
        return None
    parent, table = known[-1] if known else root, key[: len(known)]
    name, rest = str(key[len(known)]), key[len(known) + 1 :]

    def fits(spec: Spec | None) -> bool:
        return bool(spec and (value is MISSING or rest or not ShapeCheck(value, spec).faults))

    def meant(right: str, certain: bool, old: Key = key, after: Key = rest) -> Suggestion:
        new = (*table, right, *after)
        return Suggestion(Code.UNKNOWN_KEY, new, f"Did you mean {keys.dotted(new)}?", certain, old)

    if table and fits(root.listed(name)) and parent.row.settings_in:
        hint = f"Set {name} in the file that {keys.dotted((*table, parent.row.settings_in))} names."
        return Suggestion(Code.MISPLACED_KEY, key, hint, False, key)
    if table and fits(root.listed(name)):
        where = ", above the first table" if root.catalog.dialect.syntax == "toml" else ""
        hint = f"{name} belongs at the top level{where}; here it is part of {keys.dotted(table)}."
        return Suggestion(Code.MISPLACED_KEY, (name, *rest), hint, True, key)
    plain = _plain_names(parent)
    if _plain(name) in plain:
        return meant(plain[_plain(name)], fits(parent.child(plain[_plain(name)])))
    for inner in rest[:1] or (list(value) if isinstance(value, dict) else ()):
        if _plain(f"{name}{inner}") in plain:
            return meant(plain[_plain(f"{name}{inner}")], True, key if rest else (*key, inner), rest[1:])
    places = [place for place in _places(root).get(name, ()) if keys.within(place, table) and fits(root.find(place))]
    shallowest = [place for place in places if len(place) == min(map(len, places))]
    if len(shallowest) == 1:
        hint = f"It belongs in {keys.dotted(shallowest[0][:-1])}, as {keys.dotted(shallowest[0])}."
        return Suggestion(Code.MISPLACED_KEY, shallowest[0] + rest, hint, len(name) > 3 or not table, key)
    close = _closest(parent, name)
    return meant(close, False) if close else None


def _plain(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


@cache
def _plain_names(parent: Spec) -> dict[str, str]:
    return {_plain(name): name for name in parent.names}


@cache
def _closest(parent: Spec, name: str) -> str | None:
    close = get_close_matches(_plain(name)[:80], _plain_names(parent), 1, 0.78)
    return _plain_names(parent)[close[0]] if close else None


@cache
def _places(root: Spec) -> dict[str, list[Key]]:
    places: dict[str, list[Key]] = {}
    for pattern in root.catalog.file(root.section):
        if "." in pattern and "*" not in pattern and "[" not in pattern:
            key = pattern_key(pattern)
            places.setdefault(str(key[-1]), []).append(key)
    return places
