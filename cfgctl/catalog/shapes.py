"""Checking data against a catalog, in one walk."""

import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from cfgctl.catalog.catalog import Spec
from cfgctl.catalog.keywords import Row
from cfgctl.model import Code, Key, keys
from cfgctl.model.wording import listing

_SCALARS = {str: "a string", bool: "a boolean", int: "an integer", float: "a decimal number", type(None): "null"}
_JSON_TYPES = frozenset((dict, list, *_SCALARS))
_KINDS = {"string": "a string", "boolean": "true or false", "integer": "an integer", "number": "a number"}


class Fault(NamedTuple):
    """A value that the program does not allow. `text` completes a sentence that starts with the key."""

    code: Code
    key: Key
    text: str
    spec: Spec | None = None
    other: Key = ()  # a key that it clashes with, which may come from another layer

    @property
    def message(self) -> str:
        return f"{keys.dotted(self.key)} {self.text}"


class ShapeCheck:
    """One walk over data, and all that it met, so that no later step needs to walk again."""

    def __init__(self, data: Any, spec: Spec, at: Key = (), table: str | None = None) -> None:
        self.spec = spec
        self.faults: list[Fault] = []
        self.unknown: list[Key] = []
        self.nulls: list[Key] = []
        self.marked: list[tuple[Key, Spec, Any]] = []  # the values whose rows a program acts on, such as paths
        self._table = table or spec.catalog.dialect.table
        self._visit(at, spec, data)

    def _visit(self, key: Key, spec: Spec, value: Any) -> None:
        kind = list if isinstance(value, list) else type(value)  # a layer's edited lists are of a subclass
        if spec.marked:
            self.marked.append((key, spec, value))
        if spec.types and kind not in spec.types:
            if value is None and spec.row.nullable:
                self.nulls.append(key)
            elif kind in _JSON_TYPES or str not in spec.types or spec.row.enum:  # a date passes as a string
                text = f"must be {expected(spec, self._table)}, not {self._kind(value)}"
                self._fault(Code.WRONG_TYPE, key, spec, text)
            return
        if (kind is int or kind is float) and spec.types and (largest := _exceeded(spec, value)):
            self._fault(Code.WRONG_TYPE, key, spec, f"must be {expected(spec, self._table)}, and at most {largest}")
            return
        if spec.limited:
            for code, text in _broken_limits(key, spec, list(value) if kind is list else value, self._table):
                self._fault(code, key, spec, text)
        if kind is dict and not spec.row.schema:
            self._visit_table(key, spec, value)
        elif kind is list and (item := spec.child(0)):
            is_plain = not item.marked and not item.limited
            for position, held in enumerate(value):
                if not (is_plain and type(held) is str and str in item.types):
                    self._visit((*key, position), item, held)

    def _visit_table(self, key: Key, spec: Spec, table: dict[str, Any]) -> None:
        variant = table.get(spec.row.variant_key) if spec.row.variant_key else None
        for name, value in table.items():
            child = spec.child(name)
            if child and (variant is None or variant in (child.row.variants or (variant,))):
                self._visit((*key, name), child, value)
            elif spec.row.one_member:
                self._fault(Code.BAD_VALUE, (*key, name), None, f"is not one of {', '.join(spec.names)}")
            elif spec.row.others and type(value) is not bool:
                self._fault(Code.WRONG_TYPE, (*key, name), None, f"must be true or false, not {self._kind(value)}")
            elif spec.is_free:
                continue
            elif spec.row.unknown == "fatal":
                self._fault(Code.UNKNOWN_KEY, (*key, name), None, "is not a key that this table takes")
            else:
                self.unknown.append((*key, name))

    def _fault(self, code: Code, key: Key, spec: Spec | None, text: str) -> None:
        self.faults.append(Fault(code, key, text, spec=spec))

    def _kind(self, value: Any) -> str:
        return "a list" if isinstance(value, list) else {**_SCALARS, dict: self._table}.get(type(value), "a date")


def _exceeded(spec: Spec, number: float) -> str | None:
    """JavaScript counts exactly only up to 2^53, and reads a far larger number as infinity."""
    if not spec.catalog.dialect.forgiving:
        return None
    if float in spec.types:
        return "1.7e308" if abs(number) > sys.float_info.max else None
    return str(2**53 - 1) if abs(number) >= 2**53 else None


def _broken_limits(key: Key, spec: Spec, value: Any, table: str) -> Iterator[tuple[Code, str]]:
    row, kind = spec.row, type(value)
    if row.fatal:
        yield Code.REMOVED_KEY, "is no longer accepted"
    elif row.schema:
        from jsonschema import Draft202012Validator

        if not Draft202012Validator(row.schema).is_valid(value):
            yield Code.BAD_VALUE, f"must be {row.expects}"
    elif kind is dict:
        variant = value.get(row.variant_key)
        needs = row.variant_required.get(variant, []) if type(variant) is str else []
        missing = [name for name in (*row.required, *needs) if name not in value]
        if missing:
            yield Code.MISSING_KEY, f"needs {listing(missing, 'and')}"
        if row.one_member and len(value) != 1:
            yield Code.CONFLICT, f"must hold exactly one of {', '.join(spec.names)}"
    elif not _in_limits(row, value):
        from cfgctl.secrets.mask import shown

        found = f"one of {len(value)}" if kind is list else shown(key, spec, value)
        yield Code.BAD_VALUE, f"must be {expected(spec, table)}, not {found}"


def _in_limits(row: Row, value: Any) -> bool:
    kind = type(value)
    if kind is str:
        if row.enum and value not in row.enum and value not in row.value_aliases:
            return bool(row.or_pattern) and _matches(row.or_pattern, value)
        return _between(row.minLength, len(value), row.maxLength) and (not row.pattern or _matches(row.pattern, value))
    if kind is list:
        return _between(row.minItems, len(value), row.maxItems)
    if kind is int or kind is float:
        is_above = row.exclusiveMinimum is None or value > row.exclusiveMinimum
        return is_above and _between(row.minimum, value, row.maximum)
    return True


def _between(least: float | None, value: float, most: float | None) -> bool:
    return (least is None or least <= value) and (most is None or value <= most)


def _matches(pattern: str, text: str) -> bool:
    # Python's $ also matches before a final line break.
    return bool(re.search(pattern[:-1] + r"\Z" if pattern.endswith("$") else pattern, text))


def expected(spec: Spec, table: str = "a table") -> str:
    """What a key takes, in words."""
    if spec.row.expects:
        return spec.row.expects
    forms: list[str] = []
    for kind in spec.row.type:
        if kind == "string" and spec.row.enum:
            forms += map(keys.string, spec.row.enum)
        elif kind == "string" and (spec.row.minLength or spec.row.pattern == r"\S"):
            forms.append("a string that is not empty")
        elif kind == "string" and spec.row.maxLength:
            forms.append(f"a string of at most {spec.row.maxLength} characters")
        elif kind == "array":
            item = spec.child(0)
            of = " of strings" if item and item.row.type == ["string"] else ""
            forms.append(f"a list{of}{_range(spec.row.minItems or None, spec.row.maxItems, ' with a length')}")
        elif kind in ("integer", "number"):
            above = f" above {spec.row.exclusiveMinimum}" if spec.row.exclusiveMinimum is not None else ""
            forms.append(_KINDS[kind] + above + _range(spec.row.minimum, spec.row.maximum))
        else:
            forms.append(_KINDS.get(kind, table))
    return listing(forms, "or") or "any value"


def _range(least: float | None, most: float | None, lead: str = "") -> str:
    if least is None:
        return "" if most is None else f"{lead} of at most {most}"
    return f"{lead} of at least {least}" if most is None else f"{lead} from {least} to {most}"
