"""Which types, words and numbers one key takes."""

import re
from collections.abc import Callable
from typing import Any

from scripts.refresh.catalog import Row, Rows
from scripts.refresh.codex.judge import expected_words, is_vague, is_wrong_shape
from scripts.refresh.codex.names import Names
from scripts.refresh.compare import ABSENT
from scripts.refresh.patterns import child, member_names

# Puts a value at one key of an otherwise minimal document, and gives Codex's complaint.
Try = Callable[[Any], str]

NONSENSE = "zzword"
POISON = [[1.5]]  # fits no type that Codex uses, but "any"
SAMPLES: dict[str, Any] = {"string": NONSENSE, "boolean": True, "integer": 1, "number": 1.5, "array": [], "object": {}}
_LARGEST_INTEGER = 2**63 - 1


def sample(catalog: Rows, pattern: str) -> Any:
    """A value that fits the catalog's row."""
    row = catalog.get(pattern, {})
    if "enum" in row:
        return row["enum"][0]
    kind = row.get("type", ["string"])[0]
    if kind != "object":
        return SAMPLES[kind]
    needed = member_names(catalog, pattern)[:1] if row.get("one_member") else row.get("required", [])
    return {name: sample(catalog, child(pattern, name)) for name in needed}


def likely_values(catalog: Rows, pattern: str) -> list[Any]:
    """The row's sample, then a table for each member, in case the catalog does not know that it is required."""
    tables = [{name: sample(catalog, child(pattern, name))} for name in member_names(catalog, pattern)]
    return [sample(catalog, pattern), *tables]


def accepted_types(attempt: Try, table: dict[str, Any]) -> list[str]:
    samples = {**SAMPLES, "object": table}
    return [kind for kind, value in samples.items() if not is_wrong_shape(attempt(value))]


def accepted_words(attempt: Try, old: Row, names: Names) -> tuple[list[str], list[str]]:
    """The variants of an enum: those written as a string, and those written as a table with one member."""
    complaint = attempt(NONSENSE)
    offered = expected_words(complaint)
    if is_vague(complaint) and "enum" in old:
        offered = [*old["enum"], *sorted(names.listed_with(old["enum"]) - set(old["enum"]))]
    complaints = {word: attempt(word) for word in offered}
    strings = [word for word in offered if not is_wrong_shape(complaints[word])]
    # A word with a complaint of its own is one that Codex knows only in order to refuse it.
    if not all(complaints[word] for word in strings):
        strings = [word for word in strings if not complaints[word] or word in old.get("enum", [])]
    tables = [word for word in offered if "invalid type: unit variant" in complaints[word]]
    return [word for word in strings if word not in old.get("value_aliases", {})], tables


def integer_range(attempt: Try, old: Row) -> Row:
    return {"minimum": _limit(attempt, old.get("minimum"), -1), "maximum": _limit(attempt, old.get("maximum"), 1)}


def _limit(attempt: Try, old: int | None, direction: int) -> Any:
    """A later rule may be stricter than the integer type: trust one that states its range, or the catalog's limit."""
    if stated := re.search(r"must be between (\d+) and (\d+)", attempt(0) + attempt(255) + attempt(2**31 - 1)):
        return int(stated[1 if direction < 0 else 2])
    if old is not None and attempt(old + direction) and not is_wrong_shape(attempt(old)):
        return old
    good, bad = 1, direction * _LARGEST_INTEGER
    if not is_wrong_shape(attempt(bad)):
        return ABSENT
    while abs(bad - good) > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if is_wrong_shape(attempt(middle)) else (middle, bad)
    return good
