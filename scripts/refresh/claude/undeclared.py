"""What the validator knows and its published schema leaves out: hidden keys, and values converted before the check."""

import re

from scripts.refresh.catalog import Row, Rows
from scripts.refresh.claude.costs import SAMPLES, cost_of
from scripts.refresh.claude.judge import Judge
from scripts.refresh.claude.specimens import Specimen, accepted_specimen, specimens
from scripts.refresh.compare import ABSENT
from scripts.refresh.packed_strings import PackedStrings
from scripts.refresh.patterns import ANY_NAME, ITEM, child, member_names, parent, steps

_POISON = [[1.5]]
_LOSSES = ("file", "key")
_BATCH = 20_000  # names in a file, which may not be larger than 2 MiB


def hidden_keys(judge: Judge, catalog: Rows, declared: Rows, strings: PackedStrings) -> Rows:
    """Top-level keys: a managed file keeps an unknown one whatever its value, and drops or replaces a known one."""
    tried = set(member_names(declared, ""))
    guesses = strings.next_to(tried).union(member_names(catalog, ""))
    found: list[str] = []
    while names := sorted(name for name in guesses - tried if name.isidentifier()):
        tried.update(names)
        known = []
        for start in range(0, len(names), _BATCH):
            batch = names[start : start + _BATCH]
            kept = judge.read("managed", dict.fromkeys(batch, _POISON)).kept or {}
            known += [name for name in batch if kept.get(name) != _POISON and not name.startswith("_")]
        found += known
        guesses = strings.next_to(known)
    shapes = {child("", name): _shape(judge, name) for name in found}
    return {pattern: shape for pattern, shape in shapes.items() if shape}


def confirmed_rows(judge: Judge, catalog: Rows, seen: Rows) -> Rows:
    """The catalog's nested rows that the schema lacks and that still hold."""
    rows: Rows = {}
    for pattern, row in catalog.items():
        if pattern in seen or not parent(pattern) or parent(pattern) not in seen | rows:
            continue
        is_free_content = "type" not in row and steps(pattern)[-1] in (ANY_NAME, ITEM)
        if is_free_content or _is_checked(judge, accepted_specimen(judge, "user", catalog, pattern)):
            rows[pattern] = {}
    return rows


def converted_types(judge: Judge, catalog: Rows, declared: Rows) -> Rows:
    """The catalog's types that the schema lacks but that are read without complaint, as `attribution: false` is."""
    rows: Rows = {}
    for pattern in catalog:
        if (types := declared.get(pattern, {}).get("type")) is None:
            continue
        listed = catalog[pattern].get("type", [])
        specimen = next(specimens(catalog, pattern))
        if types is ABSENT:
            if listed and cost_of(judge, "managed", specimen, _POISON).kind != "kept":
                rows[pattern] = {}  # checked by code that the schema does not show
            continue
        extra = [kind for kind in listed if kind not in types and kind in SAMPLES and "integer" not in types]
        if extra := [kind for kind in extra if cost_of(judge, "user", specimen, SAMPLES[kind]).kind not in _LOSSES]:
            rows[pattern] = {**declared[pattern], "type": [*types, *extra]}
    return rows


def _is_checked(judge: Judge, specimen: Specimen | None) -> bool:
    if specimen is None:
        return False
    good, bad = (cost_of(judge, "user", specimen, value) for value in (specimen.good_value, _POISON))
    return good != bad


def _shape(judge: Judge, name: str) -> Row:
    samples = {**SAMPLES, "integer": 100_000}
    readings = {kind: judge.read("user", {name: value}) for kind, value in samples.items()}
    types = {kind for kind, reading in readings.items() if (reading.kept or {}).get(name) == samples[kind]}
    offer = re.search(r"Expected one of:(.*)", " ".join(readings["string"].errors))
    words = re.findall(r'"(.*?)"', offer[1]) if offer else []
    types = (types - {"integer"} if "number" in types else types) | ({"string"} if words else set())
    return {"type": sorted(types), "enum": words or ABSENT, "partial": "object" in types or ABSENT} if types else {}
