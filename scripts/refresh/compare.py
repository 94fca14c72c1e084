"""Merge what a survey saw into a catalog, and name the differences.

A survey has a row for each key that exists. The row holds only the fields that were measured, with ABSENT for one
that was measured and does not apply. Every other field of the catalog's row is an annotation and is kept.
"""

import enum
import json
from typing import Any, Literal, NamedTuple

from scripts.refresh.catalog import Row, Rows
from scripts.refresh.patterns import is_below, parent


class _Absent(enum.Enum):
    ABSENT = enum.auto()


ABSENT = _Absent.ABSENT
_UNORDERED_FIELDS = {"type", "enum", "required", "variants", "variant_required", "names", "scopes"}


class Difference(NamedTuple):
    kind: Literal["added", "removed", "retyped"]
    pattern: str
    detail: str


def merge(catalog: Rows, survey: Rows) -> Rows:
    """The catalog's rows keep their order; a new row follows the sibling that it follows in the survey."""
    order = [pattern for pattern in catalog if pattern in survey]
    last_child: dict[str, str] = {}
    for pattern in filter(None, survey):
        table = parent(pattern)
        if pattern not in catalog:
            order.insert(_place_after(order, table, last_child.get(table)), pattern)
        last_child[table] = pattern
    return {pattern: _merge_row(catalog.get(pattern, {}), survey[pattern]) for pattern in order}


def differences(old: Rows, new: Rows) -> list[Difference]:
    found = [Difference("added", pattern, json.dumps(new[pattern])) for pattern in new if pattern not in old]
    found += [Difference("removed", pattern, json.dumps(old[pattern])) for pattern in old if pattern not in new]
    for pattern in new:
        if pattern in old and (changes := _changes(old[pattern], new[pattern])):
            found.append(Difference("retyped", pattern, "; ".join(changes)))
    return found


def broken_references(catalogs: dict[str, Rows]) -> list[str]:
    """Rows that take their shape from a row that is gone. A reference into another file starts with `NAME:`."""
    broken = []
    for name, rows in catalogs.items():
        for pattern, row in rows.items():
            file, _, target = row.get("same_as", pattern).rpartition(":")
            if "same_as" in row and target not in catalogs[file or name]:
                broken.append(f"{name}: {pattern} is the same as {row['same_as']}, which is gone")
    return broken


def _place_after(order: list[str], table: str, sibling: str | None) -> int:
    if sibling is None:
        return order.index(table) + 1 if table in order else 0
    return 1 + max(index for index, other in enumerate(order) if other == sibling or is_below(other, sibling))


def _merge_row(old: Row, measured: Row) -> Row:
    changed = {field: value for field, value in measured.items() if not _same(field, old.get(field, ABSENT), value)}
    return {field: value for field, value in {**old, **changed}.items() if value is not ABSENT}


def _changes(old: Row, new: Row) -> list[str]:
    pairs = {field: (old.get(field, ABSENT), new.get(field, ABSENT)) for field in {**old, **new}}
    return [
        f"{field} {_show(was)} -> {_show(now)}" for field, (was, now) in pairs.items() if not _same(field, was, now)
    ]


def _same(field: str, one: Any, other: Any) -> bool:
    if field in _UNORDERED_FIELDS:
        one, other = _sorted(one), _sorted(other)
    return _show(one) == _show(other)  # as text, because Python takes True for 1


def _sorted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _sorted(member) for name, member in value.items()}
    return sorted(value) if isinstance(value, list) else value


def _show(value: Any) -> str:
    return "none" if value is ABSENT else json.dumps(value, sort_keys=True)
