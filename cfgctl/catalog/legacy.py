"""Old keys and values, from a catalog's legacy.json. validate, explain and migrate all read these rows."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, Literal, NamedTuple

from cfgctl.catalog.catalog import Catalog, pattern_key
from cfgctl.catalog.shapes import ShapeCheck
from cfgctl.model import MISSING, Key, Table, Tier, keys


class LegacyRow(NamedTuple):
    """A row with neither `new` nor `value` removes the key."""

    old: str  # a key pattern
    why: str  # one sentence for the user
    state: Literal["works", "dead", "fatal"]  # whether the program obeys the old form, ignores it, or does not start
    tier: Tier | None  # "safe" if the proof agrees, "unsafe" or "manual"; "code" (None) leaves it to the migrator
    when: Any = MISSING  # only this value
    matching: str = ""  # only strings like this
    new: str = ""  # where the value goes
    value: Any = MISSING  # what it becomes
    divide: int = 0  # or the old value divided by this
    set: Mapping[str, Any] = {}  # other keys to set


_REMOVED_FEATURE = LegacyRow("", "This feature was removed, and its switch can go.", "dead", Tier.SAFE)


class OldForm(NamedTuple):
    row: LegacyRow
    key: Key
    value: Any = None

    @property
    def new_value(self) -> Any:
        return self.value if self.row.value is MISSING else self.row.value

    @property
    def only_restates_default(self) -> bool:
        """Whether it works, and is migrated by deleting it."""
        return self.row.state == "works" and not self.row.new and self.row.value is MISSING

    @property
    def successor(self) -> Key:
        parts = pattern_key(self.row.new) if self.row.new else ()
        return tuple(self.key[index] if part == "*" else part for index, part in enumerate(parts))

    @property
    def fix(self) -> Tier | None:
        return None if self.row.tier is Tier.MANUAL else self.row.tier or Tier.SAFE


@cache
def _rows(catalog: Catalog) -> dict[str | int, list[tuple[Key, LegacyRow]]]:
    by_first_name: dict[str | int, list[tuple[Key, LegacyRow]]] = {}
    for stored in catalog.file("legacy"):
        row = LegacyRow(**stored | {"tier": None if stored["tier"] == "code" else Tier(stored["tier"])})
        pattern = pattern_key(row.old)
        by_first_name.setdefault(pattern[0], []).append((pattern, row))
    return by_first_name


def top_names(catalog: Catalog) -> set[str]:
    """The top-level names under which old keys and their successors stand."""
    rows = (row for rows in _rows(catalog).values() for _, row in rows)
    return {name.partition(".")[0] for row in rows for name in (row.old, row.new)}


def in_data(catalog: Catalog, data: Table) -> Iterator[OldForm]:
    rows = _rows(catalog)
    for name in data:
        for pattern, row in rows.get(name, ()):
            for key, value in keys.expand(pattern, data):
                is_like = not row.matching or (isinstance(value, str) and re.search(row.matching, value))
                if is_like and (row.when is MISSING or keys.same(value, row.when)) and type(key[-1]) is str:
                    yield OldForm(row, key, value)


def in_settings(data: Table, checked: ShapeCheck) -> list[OldForm]:
    """The old forms in a settings file, counting features that the catalog marks as removed."""
    found = list(in_data(checked.spec.catalog, data))
    listed = {form.key for form in found}
    removed = [(key, value) for key, spec, value in checked.marked if spec.row.stage == "removed" and len(key) == 2]
    return found + [OldForm(_REMOVED_FEATURE, key, value) for key, value in removed if key not in listed]


def of_key(catalog: Catalog, key: Key) -> OldForm | None:
    """The row that retires a key as such, not just one of its values."""
    for pattern, row in _rows(catalog).get(key[0], ()):
        fits = len(pattern) <= len(key) and all(part in ("*", name) for part, name in zip(pattern, key, strict=False))
        is_whole = row.when is MISSING or (isinstance(row.when, bool) and len(pattern) == len(key))
        if fits and is_whole and not row.matching:
            return OldForm(row, key[: len(pattern)])
    return None
