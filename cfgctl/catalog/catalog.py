"""What a program's keys are: one row for each key pattern, looked up on demand."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from cfgctl.catalog.keywords import Row
from cfgctl.formats import Dialect
from cfgctl.model import Key, Table, keys

KINDS: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "boolean": (bool,),
    "integer": (int,),
    "number": (int, float),
}
_LIMITS = frozenset((
    "enum", "minimum", "maximum", "exclusiveMinimum", "pattern", "minLength", "maxLength", "minItems", "maxItems",
    "required", "one_member", "fatal", "schema",
))  # fmt: skip
_MARKS = frozenset(("path", "scopes", "value_scopes", "alias_of", "value_aliases", "merge", "stage", "later"))


class Catalog:
    """A folder of JSON files: a section for each kind of settings file, help texts, and old forms."""

    def __init__(self, folder: str, dialect: Dialect) -> None:
        self.folder, self.dialect = folder, dialect
        self._files: dict[str, Any] = {}
        self._specs: dict[tuple[str, str], Spec] = {}

    def file(self, name: str) -> Any:
        if name not in self._files:
            self._files[name] = {}
            with suppress(FileNotFoundError), open(os.path.join(self.folder, name + ".json"), "rb") as file:
                self._files[name] = json.load(file)
        return self._files[name]

    def spec(self, pattern: str = "", section: str = "config") -> Spec:
        if (section, pattern) not in self._specs:
            self._specs[section, pattern] = Spec(self, section, pattern, self.file(section).get(pattern, {}))
        return self._specs[section, pattern]

    @property
    def release(self) -> str:
        return self.spec().row.release

    @cached_property
    def defaults(self) -> list[tuple[Key, Any]]:
        rows = self.file("config").items()
        return [(pattern_key(name), row["default"]) for name, row in rows if "default" in row and "[" not in name]


def pattern_key(pattern: str) -> Key:
    return keys.parse(pattern) if '"' in pattern else tuple(pattern.split("."))


class Spec:
    """The row for one key. `same_as` gives it the row and the children of another."""

    def __init__(self, catalog: Catalog, section: str, pattern: str, row: Table) -> None:
        self._listed_as = pattern
        while "same_as" in row:
            other, _, pattern = row["same_as"].rpartition(":")
            section = other or section
            own = {name: value for name, value in row.items() if name != "same_as"}
            row = catalog.file(section)[pattern] | own
        self.catalog, self.section, self.pattern, self.row = catalog, section, pattern, Row(row)
        self.types = frozenset(kind for name in row.get("type", ()) for kind in KINDS[name])
        self.limited = not _LIMITS.isdisjoint(row)
        self.marked = not _MARKS.isdisjoint(row)
        self._children: dict[Any, Spec | None] = {}
        self._names: list[str] | None = None

    def _below(self, suffix: str) -> Spec | None:
        pattern = (self.pattern + suffix).removeprefix(".")
        return self.catalog.spec(pattern, self.section) if pattern in self.catalog.file(self.section) else None

    def listed(self, name: str) -> Spec | None:
        return self._below("." + (name if name == "$schema" else keys.quote(name)))

    def child(self, part: str | int) -> Spec | None:
        name = part if type(part) is str else 0
        if name not in self._children:
            if type(name) is not str:
                self._children[name] = self._below("[]")
            else:
                is_possible = not self.row.names or name in self.row.names
                self._children[name] = self.listed(name) or (self._below(".*") if is_possible else None)
        return self._children[name]

    def find(self, key: Key) -> Spec | None:
        spec: Spec | None = self
        for part in key:
            spec = spec.child(part) if spec else None
        return spec

    def trail(self, key: Key) -> Iterator[Spec]:
        """The rows on the way to a key, as far as they are known."""
        spec: Spec | None = self
        for part in key:
            if spec := spec and spec.child(part):
                yield spec

    def knows(self, key: Key) -> bool:
        """Whether a key is listed, or lies in a table whose members are free."""
        trail = [self, *self.trail(key)]
        return len(trail) > len(key) or trail[-1].is_free

    @property
    def is_free(self) -> bool:
        is_table = bool(self.pattern) and (not self.types or dict in self.types)
        return is_table and not self.row.names and (self.row.partial or not self.names)

    @property
    def names(self) -> list[str]:
        """The listed members of a table."""
        if self._names is None:
            prefix = self.pattern + "." if self.pattern else ""
            below = (row[len(prefix) :] for row in self.catalog.file(self.section) if row.startswith(prefix))
            self._names = [name for name in below if keys.is_bare(name)] + list(self.row.names)
        return self._names

    @property
    def help(self) -> str | None:
        texts: dict[str, str] = self.catalog.file("help")
        return texts.get(self._listed_as) or texts.get(self.pattern)
