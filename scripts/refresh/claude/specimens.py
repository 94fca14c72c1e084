"""Build a valid document around one key, with neighbours at each level that show how far a loss reaches."""

import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from scripts.refresh.catalog import Rows
from scripts.refresh.claude.judge import Document, Judge
from scripts.refresh.patterns import ANY_NAME, ITEM, child, member_names, parent, steps

Path = list[str | int]

MISSING: Any = object()
# The schema leaves out the rules for many strings, so each of these is tried until the document is accepted.
_TEXTS = (
    "Zz{}",
    "/zz/{}",
    "https://example.invalid/{}",
    "{}.example.invalid",
    "{}@zz",
    "10.0.0.0/16",
    "1.0.0",
    "zztwo",  # the name of the enclosing entry
    "0" * 40,
    "0" * 64,
    "00000000-0000-4000-8000-000000000000",
    "sha256:" + "0" * 64,
)
_URL = "https://example.invalid/zz"
_NEIGHBOURS = (slice(0, 1), slice(1, 2), slice(0, 0))
_PADDING = (slice(0, 0), slice(0, 2))
_SCALARS = {"string", "boolean", "integer", "number"}


@dataclass(frozen=True)
class Specimen:
    rows: Rows
    pattern: str
    text: str
    neighbours: slice  # the optional members that an object gets when it has no required ones
    padding: slice  # those that it gets when it has
    number: int

    @property
    def bare(self) -> "Specimen":
        return replace(self, neighbours=slice(0, 0))

    @property
    def good_value(self) -> Any:
        return self._sample(self.pattern)

    @property
    def path(self) -> Path:
        path: Path = []
        pattern = ""
        for step in steps(self.pattern):
            path.append(1 if step == ITEM else self._entry_names(pattern)[1] if step == ANY_NAME else step)
            pattern = child(pattern, step)
        return path

    def holding(self, value: Any) -> Document:
        pattern, good = self.pattern, self.good_value
        while pattern:
            value, good = self._wrap(pattern, value, good), self._wrap(pattern, good, good)
            pattern = parent(pattern)
        return dict(value)

    def _wrap(self, pattern: str, value: Any, good: Any) -> Any:
        step, table = steps(pattern)[-1], parent(pattern)
        if step == ITEM:
            return [_reworded(_reworded(good, "Zz", "Zy"), "/zz", "/zy"), value]  # some lists refuse repeats
        if step == ANY_NAME:
            first, second = self._entry_names(table)
            return {first: _reworded(good, second, first), second: value}
        variant = self.rows[pattern].get("variants", [None])[0]
        return {**(self._object(table, variant, avoid=step) if table else {}), step: value}

    def _entry_names(self, table: str) -> list[str]:
        return sorted(self.rows[table].get("names", ["zzone", "zztwo"]))[:2]

    def _sample(self, pattern: str) -> Any:
        row = self.rows.get(pattern, {})
        if "same_as" in row:
            return self._sample(row["same_as"])
        types = row.get("type", ["string"])
        if "enum" in row:
            return row["enum"][0]
        if "object" in types and (len(types) == 1 or member_names(self.rows, pattern)):
            return self._object(pattern, None)
        if "array" in types:
            return [self._sample(child(pattern, ITEM))]
        if "string" in types:
            name = next(step for step in reversed(steps(pattern)) if step not in (ITEM, ANY_NAME)).strip("$")
            texts = [_URL] if name in ("url", "registry") else [text.format(name) for text in (self.text, *_TEXTS)]
            return next((text for text in texts if re.search(row.get("pattern", ""), text)), name)
        if "boolean" in types:
            return True
        return max(row.get("minimum", 0), min(self.number, row.get("maximum", self.number)))

    def _object(self, pattern: str, variant: str | None, avoid: str = "") -> Document:
        row = self.rows[pattern]
        names = list(row.get("required", []))
        if "variant_key" in row:
            variant = variant or next(iter(row["variant_required"]))
            names += row["variant_required"][variant]
        elif child(pattern, ANY_NAME) in self.rows:
            return {self._entry_names(pattern)[1]: self._sample(child(pattern, ANY_NAME))}
        else:
            optional = [name for name in member_names(self.rows, pattern) if name not in (avoid, *names)]
            optional.sort(key=lambda name: not _SCALARS.issuperset(self.rows[child(pattern, name)].get("type", [""])))
            names += optional[self.padding if names else self.neighbours]
        table = {name: self._sample(child(pattern, name)) for name in names}
        return {**table, row["variant_key"]: variant} if "variant_key" in row else table


def _reworded(value: Any, old: str, new: str) -> Any:
    return json.loads(json.dumps(value).replace(old, new))


def specimens(rows: Rows, pattern: str) -> Iterator[Specimen]:
    for neighbours, text in itertools.product(_NEIGHBOURS, _TEXTS):
        yield Specimen(rows, pattern, text, neighbours, _PADDING[0], 1)
    for padding in _PADDING:
        yield Specimen(rows, pattern, _TEXTS[0], _NEIGHBOURS[0], padding, 100_000)


def accepted_specimen(judge: Judge, layer: str, rows: Rows, pattern: str) -> Specimen | None:
    """One that is read without an error, and if possible one whose key is not rewritten or removed on reading."""
    loads = None
    for specimen in specimens(rows, pattern):
        reading = judge.read(layer, specimen.holding(specimen.good_value))
        if reading.kept is not None and not reading.errors:
            if value_at(reading.kept, specimen.path) == specimen.good_value:
                return specimen
            loads = loads or specimen
    return loads


def value_at(document: Any, path: Path) -> Any:
    for step in path:
        if isinstance(step, int):
            document = document[step] if isinstance(document, list) and len(document) > step else MISSING
        else:
            document = document.get(step, MISSING) if isinstance(document, dict) else MISSING
    return document
