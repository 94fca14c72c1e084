"""What a bad value costs at each key: the file, the key, an enclosing entry, or a refusal to start."""

import itertools
import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from scripts.refresh.catalog import Row, Rows
from scripts.refresh.claude.judge import Document, Judge, read_at_start
from scripts.refresh.claude.specimens import MISSING, Specimen, accepted_specimen, value_at
from scripts.refresh.compare import ABSENT
from scripts.refresh.group_testing import culprits
from scripts.refresh.patterns import steps

UNKNOWN_WORD = "zzword"
SAMPLES: dict[str, Any] = {"number": 7.5, "boolean": True, "array": [], "object": {}, "string": UNKNOWN_WORD}


class Cost(NamedTuple):
    kind: str  # file, key, kept or becomes
    levels: int = 0  # how many enclosing values are lost with the key
    replacement: str = ""  # as JSON

    def __str__(self) -> str:
        return f"{self.kind}{f'+{self.levels}' if self.levels else ''} {self.replacement[:60]}".strip()


def cost_of(judge: Judge, layer: str, specimen: Specimen, value: Any) -> Cost:
    kept = judge.read(layer, specimen.holding(value)).kept
    if kept is None:
        return Cost("file")
    path = specimen.path
    for depth in range(1, len(path) + 1):
        found = value_at(kept, path[:depth])
        if found is MISSING:
            return Cost("key", len(path) - depth)
        if depth < len(path) and isinstance(found, list) and len(found) < 2:
            unspoiled = judge.read(layer, specimen.holding(specimen.good_value)).kept
            if found != [value_at(unspoiled, [*path[:depth], 0])]:  # the good item went too
                return Cost("key", len(path) - depth, json.dumps(found))
    return Cost("kept") if json.dumps(found) == json.dumps(value) else Cost("becomes", 0, json.dumps(found))


def wrong_values(row: Row) -> dict[str, Any]:
    """A value of each type that the row does not take. The first stands for all mistakes."""
    return {kind: value for kind, value in SAMPLES.items() if kind not in row["type"]}


def survey_costs(judge: Judge, rows: Rows, notes: list[str]) -> Rows:
    costs: Rows = {}
    managed_mistakes = {}
    for pattern, row in rows.items():
        if not pattern or "type" not in row or not wrong_values(row):
            continue
        costs[pattern] = {}
        for layer, fields in (("user", _ordinary_fields), ("managed", _managed_fields)):
            specimen = accepted_specimen(judge, layer, rows, pattern)
            if specimen is None:
                notes.append(f"{pattern}: found no valid {layer} document to spoil, so the cost is not measured")
                continue
            if cost_of(judge, layer, specimen, specimen.good_value).kind == "key":
                notes.append(
                    f"{pattern} ({layer}): a good value vanishes too, so only the loss of the file can be seen"
                )
                costs[pattern] |= _file_verdict(judge, specimen) if layer == "user" else {}
            else:
                costs[pattern] |= fields(judge, specimen, notes)
            if layer == "managed":
                managed_mistakes[pattern] = specimen.bare.holding(next(iter(wrong_values(row).values())))
    for pattern in _refused_at_start(managed_mistakes):
        costs[pattern] |= {"managed": "start", "managed_becomes": ABSENT, "managed_loses": ABSENT}
    return costs


def _file_verdict(judge: Judge, specimen: Specimen) -> Row:
    row = specimen.rows[specimen.pattern]
    if cost_of(judge, "user", specimen, next(iter(wrong_values(row).values()))).kind == "file":
        return {"bad": ABSENT, "becomes": ABSENT, "loses": ABSENT}
    return {"bad": row.get("bad", "key")}


def _ordinary_fields(judge: Judge, specimen: Specimen, notes: list[str]) -> Row:
    row = specimen.rows[specimen.pattern]
    cost = _usual_cost(judge, "user", specimen, notes)
    word_cost = cost_of(judge, "user", specimen, UNKNOWN_WORD) if "enum" in row else cost
    fields = {
        "bad": ABSENT if cost.kind == "file" else cost.kind,
        "becomes": json.loads(cost.replacement) if cost.kind == "becomes" else ABSENT,
        "loses": cost.levels or ABSENT,
        "bad_enum": ABSENT if word_cost.kind == cost.kind else word_cost.kind,
    }
    null_cost = cost_of(judge, "user", specimen, None)
    return {**fields, "nullable": True if cost.kind == "file" and null_cost == Cost("key") else ABSENT}


def _managed_fields(judge: Judge, specimen: Specimen, notes: list[str]) -> Row:
    cost = _usual_cost(judge, "managed", specimen, notes)
    return {
        "managed": cost.kind if cost.kind in ("kept", "becomes") else ABSENT,
        "managed_becomes": json.loads(cost.replacement) if cost.kind == "becomes" else ABSENT,
        "managed_loses": cost.levels or ABSENT,
    }


def _usual_cost(judge: Judge, layer: str, specimen: Specimen, notes: list[str]) -> Cost:
    """The cost of the first wrong type. A row has room for one cost, so the others that differ become notes."""
    row = specimen.rows[specimen.pattern]
    mistakes = wrong_values(row) | _values_against_rules(row, specimen.good_value)
    costs = {name: cost_of(judge, layer, specimen, value) for name, value in mistakes.items()}
    usual = next(iter(costs.values()))
    label = f"{specimen.pattern} ({layer})"
    if len({cost.replacement for cost in costs.values() if cost.kind == "becomes"}) > 2:
        notes.append(f"{label}: a value of another type is converted, which the catalog calls kept")
        return Cost("kept")
    if unusual := [f"{name}: {cost}" for name, cost in costs.items() if cost != usual]:
        notes.append(f"{label}: a mistake costs {usual}, but {', '.join(unusual)}")
    if usual.kind == "key" and usual.replacement:
        notes.append(f"{label}: the list {usual.levels} above the mistake becomes {usual.replacement[:60]}")
    return usual


def _values_against_rules(row: Row, good: Any) -> dict[str, Any]:
    values = {"unknown word": UNKNOWN_WORD} if "enum" in row else {}
    for field, beyond in (("minimum", -1), ("exclusiveMinimum", 0), ("maximum", 1)):
        if field in row:
            values[f"beyond {field}"] = row[field] + beyond
    incomplete = {
        f"no {name}": {other: value for other, value in good.items() if other != name}
        for name in (row.get("required", []) if isinstance(good, dict) else [])
    }
    return {**values, **incomplete}


def _refused_at_start(mistakes: dict[str, Document]) -> list[str]:
    """A start is slow, so each one gets a file with a mistake under every top-level key that has one left."""
    by_key: dict[str, list[str]] = {}
    for pattern in mistakes:
        by_key.setdefault(steps(pattern)[0], []).append(pattern)

    def refuses(patterns: Sequence[str]) -> bool:
        document = {key: value for pattern in patterns for key, value in mistakes[pattern].items()}
        return read_at_start("managed", document) is None

    batches = (list(filter(None, batch)) for batch in itertools.zip_longest(*by_key.values()))
    return [pattern for batch in batches for pattern in culprits(batch, refuses)]
