"""Old forms, from the catalog's legacy.json. validate, explain and migrate all read these rows.

    old       key pattern            when, matching   only this value, or only strings like this
    new       where it goes          value, divide    its new value, or the old one divided by this
    set       other keys to set      why              one sentence for the user
    state     works, dead or fatal   tier             safe, unsafe, manual, or code (the program's migrations do it)

A row with neither `new` nor `value` removes the key.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from cfgctl import keys
from cfgctl.core.catalog import Catalog, pattern_key
from cfgctl.core.layers import Layer
from cfgctl.model import Key, Table


class OldForm:
    def __init__(self, row: Table, key: Key, value: Any = None) -> None:
        self.row = row
        self.key = key
        self.value = value
        self.why: str = row["why"]
        self.state: str = row["state"]
        self.tier: str = row["tier"]

    @property
    def only_restates_default(self) -> bool:
        """Whether it works, and is migrated by deleting it."""
        return self.state == "works" and "new" not in self.row and "value" not in self.row

    @property
    def successor(self) -> Key | None:
        if "new" not in self.row:
            return None
        return tuple(
            self.key[index] if part == "*" else part for index, part in enumerate(pattern_key(self.row["new"]))
        )


@cache
def _rows(catalog: Catalog) -> dict[str, list[tuple[Key, Table]]]:
    by_first_name: dict[str, list[tuple[Key, Table]]] = {}
    for row in catalog.file("legacy"):
        pattern = pattern_key(row["old"])
        by_first_name.setdefault(pattern[0], []).append((pattern, row))
    return by_first_name


def top_names(catalog: Catalog) -> set[str]:
    """The top-level names under which old keys and their successors stand."""
    return {row[side].partition(".")[0] for row in catalog.file("legacy") for side in ("old", "new") if side in row}


def in_data(catalog: Catalog, data: Table) -> Iterator[OldForm]:
    rows = _rows(catalog)
    for name in data:
        for pattern, row in rows.get(name, ()):
            for key, value in keys.expand(pattern, data):
                is_like = "matching" not in row or (isinstance(value, str) and re.search(row["matching"], value))
                if is_like and keys.same(value, row.get("when", value)) and type(key[-1]) is str:
                    yield OldForm(row, key, value)


def in_layer(catalog: Catalog, layer: Layer) -> list[OldForm]:
    if not layer.document or not layer.report or layer.report.spec is not catalog.spec():
        return []
    found = list(in_data(catalog, layer.document.data))
    listed = {form.key for form in found}
    row = {"state": "dead", "tier": "safe", "why": "This feature was removed, and its switch can go."}
    removed = [(key, value) for key, spec, value in layer.report.marked if spec.get("stage") == "removed"]
    return found + [OldForm(row, key, value) for key, value in removed if key not in listed and len(key) == 2]


def of_key(catalog: Catalog, key: Key) -> OldForm | None:
    """The row that retires a key as such, not just one of its values."""
    for pattern, row in _rows(catalog).get(key[0], ()):
        fits = len(pattern) <= len(key) and all(part in ("*", name) for part, name in zip(pattern, key, strict=False))
        is_whole = "matching" not in row and (
            "when" not in row or (isinstance(row["when"], bool) and len(pattern) == len(key))
        )
        if fits and is_whole:
            return OldForm(row, key[: len(pattern)])
    return None
