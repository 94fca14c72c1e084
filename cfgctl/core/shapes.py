"""Checking data against a catalog, in one walk."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Any

from cfgctl import keys
from cfgctl.core.catalog import Spec
from cfgctl.model import Key

_SCALARS = {str: "a string", bool: "a boolean", int: "an integer", float: "a decimal number", type(None): "null"}
_JSON_TYPES = frozenset((dict, list, *_SCALARS))
_KINDS = {"string": "a string", "boolean": "true or false", "integer": "an integer", "number": "a number"}


class Fault:
    """A value that the catalog does not allow. `text` completes a sentence that starts with the key."""

    __slots__ = ("code", "key", "spec", "text")

    def __init__(self, code: str, key: Key, spec: Spec | None, text: str) -> None:
        self.code = code
        self.key = key
        self.spec = spec
        self.text = text


class Report:
    """What the walk met, so that no later step needs to walk again."""

    def __init__(self, data: Any, spec: Spec, at: Key = (), table: str = "a table") -> None:
        self.spec = spec
        self.faults: list[Fault] = []
        self.unknown: list[Key] = []
        self.nulls: list[Key] = []
        self.marked: list[tuple[Key, Spec, Any]] = []
        self._table = table
        self._visit(at, spec, data)

    def _visit(self, key: Key, spec: Spec, value: Any) -> None:
        kind = list if isinstance(value, list) else type(value)  # a layer's edited lists are of a subclass
        if spec.marked:
            self.marked.append((key, spec, value))
        if spec.types and kind not in spec.types:
            if value is None and spec.get("nullable"):
                self.nulls.append(key)
            elif kind in _JSON_TYPES or str not in spec.types or "enum" in spec.row:  # a date passes as a string
                self._fault("wrong-type", key, spec, f"must be {expected(spec, self._table)}, not {self._kind(value)}")
            return
        if (kind is int or kind is float) and spec.types and (largest := _exceeded(spec, value)):
            self._fault("wrong-type", key, spec, f"must be {expected(spec, self._table)}, and at most {largest}")
            return
        if spec.limited:
            for code, text in _broken_limits(key, spec, list(value) if kind is list else value, self._table):
                self._fault(code, key, spec, text)
        if kind is dict and "schema" not in spec.row:
            self._visit_table(key, spec, value)
        elif kind is list and (item := spec.child(0)):
            is_plain = not item.marked and not item.limited
            for position, held in enumerate(value):
                if not (is_plain and type(held) is str and str in item.types):
                    self._visit((*key, position), item, held)

    def _visit_table(self, key: Key, spec: Spec, table: dict[str, Any]) -> None:
        variant = table.get(spec.row["variant_key"]) if "variant_key" in spec.row else None
        for name, value in table.items():
            child = spec.child(name)
            if child and (variant is None or variant in child.get("variants", (variant,))):
                self._visit((*key, name), child, value)
            elif spec.get("one_member"):
                self._fault("bad-value", (*key, name), None, f"is not one of {', '.join(spec.names)}")
            elif "others" in spec.row and type(value) is not bool:
                self._fault("wrong-type", (*key, name), None, f"must be true or false, not {self._kind(value)}")
            elif spec.is_free:
                continue
            elif spec.get("unknown") == "fatal":
                self._fault("unknown-key", (*key, name), None, "is not a key that this table takes")
            else:
                self.unknown.append((*key, name))

    def _fault(self, code: str, key: Key, spec: Spec | None, text: str) -> None:
        self.faults.append(Fault(code, key, spec, text))

    def _kind(self, value: Any) -> str:
        return "a list" if isinstance(value, list) else {**_SCALARS, dict: self._table}.get(type(value), "a date")


def _exceeded(spec: Spec, number: float) -> str | None:
    """JavaScript counts exactly only up to 2^53, and reads a far larger number as infinity."""
    if not spec.catalog.has_javascript_numbers:
        return None
    if float in spec.types:
        return "1.7e308" if abs(number) > sys.float_info.max else None
    return str(2**53 - 1) if abs(number) >= 2**53 else None


def _broken_limits(key: Key, spec: Spec, value: Any, table: str) -> Iterator[tuple[str, str]]:
    row, kind = spec.row, type(value)
    if row.get("fatal"):
        yield "removed-key", "is no longer accepted"
    elif "schema" in row:
        from jsonschema import Draft202012Validator

        if not Draft202012Validator(row["schema"]).is_valid(value):
            yield "bad-value", f"must be {row['expects']}"
    elif kind is dict:
        variant = value.get(row.get("variant_key"))
        needs = row.get("variant_required", {}).get(variant, []) if type(variant) is str else []
        missing = [name for name in row.get("required", []) + needs if name not in value]
        if missing:
            yield "missing-key", f"needs {listing(missing, 'and')}"
        if row.get("one_member") and len(value) != 1:
            yield "conflict", f"must hold exactly one of {', '.join(spec.names)}"
    elif not _in_limits(row, value):
        from cfgctl.secrets.mask import shown

        found = f"one of {len(value)}" if kind is list else shown(key, spec, value)
        yield "bad-value", f"must be {expected(spec, table)}, not {found}"


def _in_limits(row: dict[str, Any], value: Any) -> bool:
    kind = type(value)
    if kind is str:
        if "enum" in row and value not in row["enum"] and value not in row.get("value_aliases", ()):
            return "or_pattern" in row and _matches(row["or_pattern"], value)
        fits = row.get("minLength", 0) <= len(value) <= row.get("maxLength", len(value))
        return fits and ("pattern" not in row or _matches(row["pattern"], value))
    if kind is list:
        return bool(row.get("minItems", 0) <= len(value) <= row.get("maxItems", len(value)))
    if kind is int or kind is float:
        above = "exclusiveMinimum" not in row or value > row["exclusiveMinimum"]
        return bool(above and row.get("minimum", value) <= value <= row.get("maximum", value))
    return True


def _matches(pattern: str, text: str) -> bool:
    # Python's $ also matches before a final line break.
    return bool(re.search(pattern[:-1] + r"\Z" if pattern.endswith("$") else pattern, text))


def expected(spec: Spec, table: str = "a table") -> str:
    """What a key takes, in words."""
    if "expects" in spec.row:
        return str(spec.row["expects"])
    forms: list[str] = []
    for kind in spec.get("type", ()):
        if kind == "string" and "enum" in spec.row:
            forms += map(keys.string, spec.row["enum"])
        elif kind == "string" and (spec.get("minLength") or spec.get("pattern") == r"\S"):
            forms.append("a string that is not empty")
        elif kind == "string" and "maxLength" in spec.row:
            forms.append(f"a string of at most {spec.row['maxLength']} characters")
        elif kind == "array":
            item = spec.child(0)
            of = " of strings" if item and item.get("type") == ["string"] else ""
            forms.append(f"a list{of}{_range(spec.get('minItems'), spec.get('maxItems'), ' with a length')}")
        elif kind in ("integer", "number"):
            above = f" above {spec.row['exclusiveMinimum']}" if "exclusiveMinimum" in spec.row else ""
            forms.append(_KINDS[kind] + above + _range(spec.get("minimum"), spec.get("maximum")))
        else:
            forms.append(_KINDS.get(kind, table))
    return listing(forms, "or") or "any value"


def _range(least: float | None, most: float | None, lead: str = "") -> str:
    if least is None:
        return "" if most is None else f"{lead} of at most {most}"
    return f"{lead} of at least {least}" if most is None else f"{lead} from {least} to {most}"


def listing(words: list[str], last: str) -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
